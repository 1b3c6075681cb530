"""pandas, imported on first use. It is slow to load, and `inspect.signature` needs annotations to resolve."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
else:

    def __getattr__(name):
        # Tools probe modules for other names, which must not load pandas.
        if name != "DataFrame":
            raise AttributeError(name)
        return import_module("pandas").DataFrame
