"""The one way in which loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first imports its whole compiler, and SciPy with it: 0.2 s in every process.

    Code that is already compiled needs only the runtime.
    """

    def load_overload(self, signature: object, context: object) -> object:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile with Numba on first use. The code is cached on disk and runs without the GIL."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    # Where neither the package nor the home directory can be written to, every process compiles.
    with suppress(RuntimeError):
        dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)
