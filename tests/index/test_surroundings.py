"""The command works in the locales, limits and leftovers that it meets on users' machines."""

import os
import resource
import subprocess
import sys

import pytest


def two_gigabytes():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.mark.parametrize(
    ("name", "variables", "limit"),
    [
        ("café", {"LC_ALL": "C"}, None),
        (os.fsdecode(b"caf\xe9"), {}, None),
        ("index", {"JAVA_TOOL_OPTIONS": "-XX:+UseG1GC", "_JAVA_OPTIONS": "-XX:+UseZGC"}, None),
        ("index", {}, two_gigabytes),
    ],
    ids=["C locale", "not UTF-8", "Java options", "2 GB of addresses"],
)
def test_indexing_and_searching(tmp_path, name, variables, limit):
    (tmp_path / "docs.jsonl").write_text('{"id": "oolong", "contents": "green tea"}\n')
    for arguments in (["index", "docs.jsonl"], ["search", "tea"]):
        command = [sys.executable, "-m", "feedstill", *arguments, "--index", name]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, preexec_fn=limit, capture_output=True
        )
        assert done.returncode == 0, done.stderr
    assert b"oolong" in done.stdout
    assert {path.name for path in tmp_path.iterdir()} == {"docs.jsonl", name}


@pytest.mark.parametrize("kept", [0, 40])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cut_file_in_numbas_cache_is_made_again(tmp_path, suffix, kept):
    (tmp_path / "loop.py").write_text(
        "from feedstill.support.compiling import compiled\n@compiled\ndef add(x): return x + 1\nprint(add(1))"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "loop.py"]) == b"2\n"
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept])
    assert subprocess.check_output([sys.executable, tmp_path / "loop.py"]) == b"2\n"
    assert path.stat().st_size > kept
