"""The one way in which loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any


def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile with Numba, which is imported on first use. The code is cached and runs without the GIL.

    One such function cannot call another. It starts 0.1 s sooner if it uses none of NumPy's reductions.
    """

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        result: R = _compile(function)(*args, **kwargs)
        return result

    return call


@cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class QuickCache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: object, context: object) -> object:
            """Numba's own first imports the whole compiler, though compiled code needs only the runtime."""
            rtsys.initialize(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)

    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    # Where neither the package nor the home directory can be written to, every process compiles.
    with suppress(RuntimeError):
        dispatcher._cache = QuickCache(function)
    return dispatcher
