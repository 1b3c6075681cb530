from pathlib import Path

import pytest
from tests.feeds import feed

from feedstill import FeedstillError, load_system, preset_names, system_to_toml


@pytest.mark.parametrize("name", preset_names())
def test_presets_round_trip(name, tmp_path):
    (tmp_path / "copy.toml").write_text(system_to_toml(load_system(name)))
    assert load_system(tmp_path / "copy.toml") == load_system(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_extends_a_preset_however_it_was_saved(tmp_path, encoding):
    text = '# café\r\nextends = "cmu-feed"\r\n[weights]\r\nrm = 0\r\n'
    (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
    system = load_system(tmp_path / "mine.toml")
    assert (system.name, system.weights.rm) == ("mine", 0)
    assert system.weights.title == load_system("cmu-feed").weights.title


def test_a_number_may_be_quoted(tmp_path):
    (tmp_path / "mine.toml").write_text('weights.title = "0.25"')
    assert load_system(tmp_path / "mine.toml").weights.title == 0.25


def test_files_that_multiply_their_members_are_refused(tmp_path):
    for name, member in zip("abcd", [*"bcd", "bm25"], strict=True):
        (tmp_path / name).write_text(f'[[fusion.members]]\nsystem = "{member}"\n' * 100)
    assert len(load_system(tmp_path / "d").fusion.members) == 100
    with pytest.raises(FeedstillError, match="limit of 100 members"):
        load_system(tmp_path / "a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[weights]\ntitel = 1", "unknown field `titel`"),
        ("[weights]\ntitle = -1", "weights.title"),
        ("[weights]\ntitle = nan", "weights.title"),
        ("[weights]\ntitle = 0", "every weight is zero"),
        ("[weights]\ntitle = 0,5", "line 2"),
        ('extends = "bad.toml"', "in a circle"),
        ("\n", "is empty"),
        pytest.param("a" + ".a" * 100_000 + " = 1", "nested too deeply", id="endless key"),
        pytest.param("#" * 1_048_577, "limit of 1 MB", id="large"),
        ("fusion.members = [{system = {" * 6 + "}}]" * 6, "more than 5 deep"),
        ('extends = "cmu_feed"', "Did you mean cmu-feed"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(FeedstillError, match=message):
        load_system(tmp_path / "bad.toml")


@pytest.mark.parametrize("name", ["default", "best-entries", "bm25-robertson", "cmu-entry"])
def test_a_system_printed_by_the_first_release_still_ranks(searcher_of, name):
    system = load_system(Path(__file__).parents[1] / f"data/systems/{name}.toml")
    assert (system.name, system.first_stage) == (name, "lucene")
    searcher = searcher_of(
        *(feed(f"f{n}", "rye bread", "oven") for n in range(3)), feed("z", "heron", "heron")
    )
    assert searcher.rank("heron", system).ids[0] == "z"


def test_named_weights_cover_peers_and_members():
    changed = load_system("default").with_weights({"rm": 0.5, "neighbours": 0, "recency": 2})
    assert (changed.weights.rm, changed.peers.smoothing, changed.custom) == (0.5, 0, {"recency": 2})
    assert list(changed.named_weights)[-3:] == ["recency", "resemblance", "neighbours"]
    assert load_system("best-entries").with_weights({"feed": 0.1}).named_weights == {
        "feed": 0.1,
        "entries": 0.3,
    }
