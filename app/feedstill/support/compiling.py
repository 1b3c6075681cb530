"""The one way in which loops are compiled. Numba is imported when the first of them runs."""

import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

_helpers: list[Callable[..., Any]] = []


def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """The code is cached on disk, and runs without the GIL. It can call `inlined` functions."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result: R = _run(_compile(function), *args, **kwargs)
        return result

    return call


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Keep it in its callers' file: Numba's cache notices changes to that file alone."""
    _helpers.append(function)
    return function


@contextmanager
def numba_starting() -> Iterator[None]:
    """Starts Numba meanwhile, which suits a block that mostly waits, as for Java or the network."""
    with ThreadPoolExecutor(1) as thread:
        started = thread.submit(_start)
        yield
        started.result()


def _run(kernel: Any, *args: object, **kwargs: object) -> Any:
    try:
        return kernel(*args, **kwargs)
    except EOFError, pickle.UnpicklingError:
        # A crash or a full disk has cut a file of the cache short. This starts the cache afresh.
        kernel.recompile()
        return kernel(*args, **kwargs)


@cache
def _compile(function: Callable[..., Any]) -> Any:
    _start()
    for helper in _helpers:
        _register(helper)
    return _jit(function)


def _jit(function: Callable[..., Any]) -> Any:
    import numba

    try:
        return numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:
        # Neither the package nor the home directory can be written to, so every process compiles.
        return numba.njit(nogil=True, error_model="numpy")(function)


@cache
def _start() -> None:
    """As Numba runs its first function it looks for SciPy's linear algebra, which takes half of its start."""
    with _out_of_sight("scipy.linalg"):
        _run(_jit(_nothing))


def _nothing() -> None:
    pass


@cache
def _register(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True)(helper)


@contextmanager
def _out_of_sight(module: str) -> Iterator[None]:
    """This thread cannot import the module meanwhile."""
    thread = threading.get_ident()

    class Refusal:
        def find_spec(self, name: str, *_: object) -> None:
            if name == module and threading.get_ident() == thread:
                raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, refusal := Refusal())
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
