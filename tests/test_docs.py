"""Keeps the manual true: its links lead somewhere, its references are complete and its examples work."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import feedstill
from feedstill.cli.main import COMMANDS, build_parser
from feedstill.model.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "indexes/README.md",
    ROOT / "topics/README.md",
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"\(.*\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def unmentioned(names, page):
    code = re.findall(r"`([^`\n]+)`", prose(page)) + blocks(page, "python")
    return sorted(set(names) - set(re.findall(r"\w+", " ".join(code))))


@each_page
def test_links_resolve(page):
    def resolves(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    without_code = re.sub(r"`[^`\n]+`", "", prose(page))
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", without_code)
    assert [link for link in links if not resolves(*link)] == []


def test_the_readme_lists_every_page():
    readme = text_of(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_commands_shown_are_accepted():
    """Also those that need a server, a network or a large collection, and so are not run below."""
    shell = "".join(block for page in PAGES for block in blocks(page, "(?:sh|console)")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|[ /])feedstill (?!--)([^;&|\n]*)", shell, re.MULTILINE)
    assert lines
    for line in lines:
        arguments = shlex.split(line, comments=True)
        assert build_parser(arguments[0]).parse_args(arguments).run_command, line


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_in_the_reference_with_options_that_it_has(command, cli):
    row = re.search(rf"^\| `{command}[ `].*", text_of("commands.md"), re.MULTILINE)
    assert row
    for action, option in re.findall(r"`(?:(\w+) )?(--[\w-]+)", row[0].split("|")[2]):
        assert option in cli(command, *filter(None, [action]), "--help").out


def test_every_public_name_is_in_the_reference():
    assert unmentioned(feedstill.__all__, "api.md") == []


def test_every_setting_is_in_the_reference():
    kinds = [kind for kind in Settings.__subclasses__() if kind.__module__.startswith("feedstill.model")]
    keys = {field.name for kind in kinds for field in msgspec.structs.fields(kind)}
    assert "mu" in keys and unmentioned(keys, "methods.md") == []


def test_the_system_file_shown_loads(tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("methods.md", "toml")[0])
    system = feedstill.load_system(tmp_path / "mine.toml")
    assert (system.name, system.weights.title, system.feedback.terms) == ("mine", 0.2, 20)


@each_page
def test_the_examples_run(page, tmp_path):
    """A page's commands first, and then its Python as one program, as in a new checkout."""
    shutil.copytree(ROOT / "topics", tmp_path / "topics")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, program in (("sh", ["bash", "-euo", "pipefail"]), ("python", [sys.executable])):
        command = [*program, "-c", "".join(blocks(page, language))]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, input=""
        )
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    if page.name == "api.md":
        assert "Oolong" in printed and "Estuary Notes" in printed
        assert "\nn1 " in printed and "\nn2 " not in printed
