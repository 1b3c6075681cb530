"""Settings files, which are TOML."""

import re
import tomllib
from typing import Any

from feedstill.formats.text import read_text
from feedstill.support.errors import InputError, PathArg

MAX_SETTINGS_BYTES = 1 << 20

# tomllib's time and memory grow with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


def read_toml(path: PathArg) -> dict[str, Any]:
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "put text in straight quotes, and write paths with /"
        raise InputError(path, f"is not valid TOML: {error}; {hint}") from None
    except RecursionError:
        pass
    raise InputError(path, "is nested too deeply")
