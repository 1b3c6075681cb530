import bz2
import gzip
import lzma

import pytest

from feedstill.formats.text import read_text
from feedstill.support.errors import InputError


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_saving(tmp_path, encoding, pack):
    (tmp_path / "f").write_bytes(pack("“café”\r\nb\rc\n".encode(encoding)))
    assert read_text(tmp_path / "f") == "“café”\nb\nc\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [(gzip.compress(b"abc")[:-9], "cut off"), (b"\0\1", "not a text"), (gzip.compress(b"a" * 99), "limit")],
)
def test_refusals(tmp_path, data, message):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "f", 50)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="absent: cannot be opened"):
        read_text(tmp_path / "absent")


def test_a_cut_character_spoils_only_itself_and_is_named(tmp_path, caplog):
    (tmp_path / "f").write_bytes("1\t紅茶 à Zürich\n2\tcaf".encode() + b"\xc3\n")
    assert read_text(tmp_path / "f").startswith("1\t紅茶 à Zürich\n2\tcaf")
    assert "f: has bytes that are not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("text", "label", "encoding"),
    [("镕", "gb2312", "gbk"), ("똠방각하", "EUC-KR", "cp949"), ("żółć", "latin2", "latin2")],
)
def test_a_declaration_means_what_it_means_to_browsers(tmp_path, text, label, encoding):
    (tmp_path / "f").write_bytes(f'<?xml version="1.0" encoding="{label}"?><a>{text}'.encode(encoding))
    assert read_text(tmp_path / "f").endswith(f"<a>{text}")
