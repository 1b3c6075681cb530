"""pandas, imported on first use. It is slow to load, and `inspect.signature` needs annotations to resolve."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
    from pandas import MultiIndex as MultiIndex
else:

    def __getattr__(name):
        # Tools probe modules for other names, which must not load pandas.
        if name not in ("DataFrame", "MultiIndex"):
            raise AttributeError(name)
        return getattr(import_module("pandas"), name)
