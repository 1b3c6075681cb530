"""From bytes to text: by their label, as in a browser, and as UTF-8 if they have none."""

import codecs
import logging
import re
from collections.abc import Callable

from feedstill.formats.compression import DAMAGE, describe_damage, open_binary
from feedstill.support.errors import InputError, PathArg

MAX_TEXT_BYTES = 512 << 20
"""The largest qrels, run or score file, after decompression."""
MAX_LIST_BYTES = 32 << 20
"""The largest list of topics or subscriptions, whose rows take more memory."""

type OnFault = Callable[[str], object]
"""Is told, in words that follow a file's name, of bytes that contradict their encoding."""

# Servers put blank lines and warnings above it.
_DECLARATION = re.compile(rb"[^{]{0,1000}?(<\?xml\s[^<>]*+>)")
_log = logging.getLogger(__name__)


def _as_windows_saves_it(error: UnicodeError) -> tuple[str, int]:
    from w3lib.encoding import to_unicode

    assert isinstance(error, UnicodeDecodeError)
    return to_unicode(error.object[error.start : error.end], "windows-1252"), error.end


codecs.register_error("windows-1252", _as_windows_saves_it)


def decode(data: bytes, label: str | None = None, on_fault: OnFault = lambda _: None) -> str:
    """A byte order mark goes before `label`. A byte that does not fit spoils only itself.

    Without either, such a byte is shown as in Windows-1252, in which spreadsheets save their text.
    """
    from w3lib.encoding import read_bom, to_unicode

    marked, mark = read_bom(data)
    encoding = marked or label
    if encoding is None:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            text = data.decode(errors="windows-1252")
            place = _around(text, len(data[: error.start].decode()))
            on_fault(f"has bytes that are not UTF-8, which were read as Windows-1252, first in {place}")
            return text
    text = to_unicode(data[len(mark or b"") :], encoding)
    if not (encoding.startswith("utf") or text.isascii()):
        from ftfy import fix_encoding

        text = fix_encoding(text)  # Servers and templates label UTF-8 as Latin-1.
    if "\ufffd" in text and "\ufffd".encode() not in data:
        place = _around(text, text.index("\ufffd"))
        on_fault(f"has bytes that are not {encoding}, as it claims to be; they were lost, first in {place}")
    return text


def label_of(markup: bytes, content_type: str = "") -> str | None:
    """The encoding that the HTTP header names, else the XML declaration or a page's <meta>."""
    from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

    return http_content_type_encoding(content_type) or html_body_declared_encoding(markup)


def xml_label_of(data: bytes, content_type: str = "") -> str | None:
    """For what is no web page, so that a <meta> which it quotes is not taken for its own."""
    declaration = _DECLARATION.match(data)
    return label_of(declaration[1] if declaration else b"", content_type)


def read_text(path: PathArg, limit: int = MAX_TEXT_BYTES) -> str:
    """A whole text file, compressed or not, with every line ending as a line feed."""
    try:
        stream = open_binary(path)
    except OSError as error:
        raise InputError(path, f"cannot be opened: {error.strerror}") from None
    with stream:
        try:
            data = stream.read(limit + 1)
        except DAMAGE as error:
            raise InputError(path, describe_damage(error)) from None
    return text_of(data, path, limit)


def text_of(data: bytes, source: PathArg, limit: int = MAX_TEXT_BYTES) -> str:
    """The same for a file that has been read or uploaded. A notice of bad bytes goes to the log."""
    if len(data) > limit:
        raise InputError(source, f"is larger than the limit of {limit >> 20} MB")
    faults: list[str] = []
    # Most files are ASCII, and spare their command an import.
    text = data.decode() if data.isascii() else decode(data, xml_label_of(data), faults.append)
    if "\0" in text:
        raise InputError(source, "is not a text file; save it as plain text in UTF-8")
    for fault in faults:
        _log.warning("%s: %s", source, fault)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _around(text: str, position: int) -> str:
    """Just the word, since an address with a secret may be near."""
    before, after = text[max(0, position - 20) : position], text[position + 1 : position + 20]
    return repr(re.split(r"\W", before)[-1] + text[position] + re.split(r"\W", after)[0])
