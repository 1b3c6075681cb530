"""The one way in which loops are compiled. Numba is imported when the first of them runs."""

import pickle
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

_helpers: list[Callable[..., Any]] = []


def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """The code is cached on disk, and runs without the GIL. It can call `inlined` functions."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        kernel: Any = _compile(function)
        try:
            result: R = kernel(*args, **kwargs)
        except EOFError, pickle.UnpicklingError:
            # A crash or a full disk has cut a file of the cache short. This starts the cache afresh.
            kernel.recompile()
            result = kernel(*args, **kwargs)
        return result

    return call


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Keep it in its callers' file: Numba's cache notices changes to that file alone."""
    _helpers.append(function)
    return function


@cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba

    for helper in _helpers:
        _register(helper)
    try:
        return numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:
        # Neither the package nor the home directory can be written to, so every process compiles.
        return numba.njit(nogil=True, error_model="numpy")(function)


@cache
def _register(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True)(helper)
