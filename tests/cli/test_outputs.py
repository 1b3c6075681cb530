import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from feedstill import Entry, Fetch, add_fetches
from feedstill.cli.main import COMMANDS
from feedstill.cli.terminal import print_json
from feedstill.support.files import replacing

MINE = "1 Q0 tea 1 1 x\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exp/runs").mkdir(parents=True)
    for name in ("mine", "t.json", "q.pool", "exp/runs/bm25.run", "exp/table.csv"):
        Path(name).write_text(MINE)
    Path("link").symlink_to("mine")
    Path("twin").hardlink_to("mine")
    Path("base.toml").write_text('extends = "bm25"')
    Path("my.toml").write_text('extends = "base.toml"')
    Path("e.toml").write_text('systems = ["my.toml"]\nqrels = "mine"')
    Path("qrels").write_text("1 0 tea 1\n")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "track --past past --query oil --stream other mine --output ./mine",
        "track --past exp --query oil --stream other --output exp/runs/bm25.run",
        "fuse other mine --output link",
        "compare bm25 --qrels mine --html mine",
        "compare bm25 exp/runs/bm25.run --qrels qrels --output exp",
        "compare bm25 --qrels exp/table.csv --output exp",
        "compare mine --qrels qrels --html mine",
        "compare e.toml --html e.toml",
        "compare e.toml --html mine",
        "compare e.toml --html base.toml",
        "run --topics mine --output mine",
        "run --topics mine --output twin",
        "run --topics t.json --output t",
        "run --topics mine --system my.toml --output my.toml",
        "rerank mine --topics t.json --output link",
        "tune --topics mine --qrels qrels --system my.toml --output base.toml",
        "judge --topics q.pool --qrels q",
        "judge --topics t.json --qrels mine --pool mine",
        "search tea --system my.toml --opml my.toml",
        "pseudo-label --ranking other --topic t --top 1 --scores new --output new",
    ],
)
def test_no_output_replaces_another_of_the_commands_files(cli, folder, command):
    before = contents(folder)
    result = cli(*command.split())
    assert (result.status, contents(folder)) == (1, before)
    assert "would be" in result.err


def test_the_indexs_own_files_are_safe_but_the_users_beside_them_can_be_replaced(cli, folder):
    add_fetches([Fetch("tea", (Entry(title="tea"),))], "index")
    before = contents(folder / "index")
    for path in [*before, "index/live.sqlite"]:
        assert "as part of index" in cli("info", "--index", "index", "--export", path).err
    assert contents(folder / "index") == before
    for _ in range(2):
        assert cli("info", "--index", "index", "--export", "index/mine.jsonl").status == 0


def test_a_comparison_can_be_saved_again(cli, folder):
    for _ in range(2):
        assert cli("compare", "exp/runs/bm25.run", "--qrels", "qrels", "--output", "exp").status == 0


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_says_what_it_writes(name):
    assert callable(import_module(f"feedstill.cli.{name.replace('-', '_')}").files)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(folder, mode):
    Path("mine").chmod(mode)
    with replacing("link") as scratch:
        scratch.write_text("new")
        assert not scratch.stat().st_mode & 0o077
    assert (Path("mine").read_text(), Path("mine").stat().st_mode & 0o777) == ("new", mode)


def test_json_escapes_what_a_terminal_would_obey(capsys):
    title = "é\x1b\x7f\x9b\u202e\u2066\u200f"
    print_json({"title": title})
    out = capsys.readouterr().out
    assert json.loads(out) == {"title": title}
    assert '"é\\u001b\\u007f\\u009b\\u202e\\u2066\\u200f"' in out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("locale", [{}, {"LC_ALL": "C", "PYTHONUTF8": "0"}])
@pytest.mark.parametrize(("name", "shown"), [("café".encode(), "café"), (b"caf\xe9", "caf\\xe9")])
def test_any_files_name_can_be_shown(folder, locale, name, shown):
    def run(*arguments):
        command = [sys.executable, "-m", "feedstill", *arguments]
        return subprocess.run(command, env=os.environ | locale, capture_output=True, encoding="utf-8")

    assert run("eval", "qrels", name).stderr.startswith(f"feedstill: {shown}: cannot be opened")
    Path(os.fsdecode(name)).write_text(MINE)
    assert json.loads(run("eval", "qrels", name, "--json").stdout)["runs"][0]["name"] == shown
