"""A limit on nested JSON. Parsers recurse, and where Java shares the stack they cannot tell when to stop."""

import re
from itertools import accumulate

MAX_JSON_DEPTH = 200

TOO_DEEP = f"is JSON that is nested deeper than the limit of {MAX_JSON_DEPTH} levels"

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.S)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def is_too_deep(json: bytes) -> bool:
    """Ask before giving JSON to any parser."""
    if json.count(b"[") + json.count(b"{") <= MAX_JSON_DEPTH:
        return False
    steps = memoryview(_STRING.sub(b"", json).translate(_STEPS, _NOT_BRACKETS)).cast("b")
    return any(map(MAX_JSON_DEPTH.__lt__, accumulate(steps)))
