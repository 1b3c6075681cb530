"""What commands print: data to standard output, notices to standard error."""

import os
import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """A feed's text must not move the cursor, recolour the terminal or turn the line round."""
    return text if text.isprintable() else re.sub(_CONTROL, "", _show_stray_bytes(text))


def json_text(value: object, indent: int = -1) -> str:
    """JSON that is safe on a terminal, and valid whatever the output's encoding. One line by default."""
    import msgspec

    try:
        data = msgspec.json.encode(value)
    except UnicodeEncodeError:
        data = msgspec.json.encode(_without_stray_bytes(msgspec.to_builtins(value)))
    text = (data if indent < 0 else msgspec.json.format(data, indent=indent)).decode()
    unsafe = _CONTROL if (sys.stdout.encoding or "").lower() == "utf-8" else r"[^\n -~]"
    return re.sub(unsafe, _json_escape, text)


def say(text: str = "") -> None:
    print(printable(text))


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json_text(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1) -> None:
    """The first `text_columns` are aligned left and the others, which hold numbers, right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    for line in lines:
        cells = (
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


def _json_escape(character: re.Match[str]) -> str:
    import json

    return json.dumps(character[0])[1:-1]


def _show_stray_bytes(text: str) -> str:
    """Python holds the bytes of a file's name that are not in the locale's encoding as lone surrogates."""
    return re.sub(
        r"[\udc80-\udcff]+", lambda stray: os.fsencode(stray[0]).decode(errors="backslashreplace"), text
    )


def _without_stray_bytes(value: object) -> object:
    if isinstance(value, dict):
        return {_without_stray_bytes(key): _without_stray_bytes(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_stray_bytes, value))
    return _show_stray_bytes(value) if isinstance(value, str) else value
