from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "command",
    [
        "track --past past --query oil --stream other mine --output ./mine",
        "fuse other mine --output link",
        "compare bm25 --qrels mine --html mine",
        "run --topics mine --output mine",
        "run --topics mine --output twin",
        "pseudo-label --ranking other --topic t --top 1 --scores new --output new",
    ],
)
def test_no_output_replaces_another_of_the_commands_files(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("mine").write_text("kept")
    Path("link").symlink_to("mine")
    Path("twin").hardlink_to("mine")
    result = cli(*command.split())
    assert (result.status, Path("mine").read_text()) == (1, "kept")
    assert "would be" in result.err
