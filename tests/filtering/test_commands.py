import json
import signal
import subprocess
import sys

import pytest

from feedstill import build_index
from feedstill.filtering import load_topic


@pytest.fixture
def track(cli, files):
    return lambda *more: cli("track", "--past", files.past, "--stream", files.stream, *more)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_accepted_documents_are_the_accepted_part_of_all(track, files, world, tmp_path):
    accepted = lines(track("--examples", files.examples).out)
    assert track("--examples", files.examples, "--all", "--output", tmp_path / "all.jsonl").out == ""
    every = lines((tmp_path / "all.jsonl").read_text())
    assert [each["id"] for each in every] == [each.id for each in world.stream]
    assert list(every[0]) == ["topic", "id", "score", "probability", "accept"]
    assert accepted == [each for each in every if each["accept"]]
    assert sum("cocoa" in each["id"] for each in accepted) == 10


def test_measures_baselines_and_plot(track, files, tmp_path):
    options = ("--examples", files.examples, "--qrels", files.qrels)
    report = json.loads(track(*options, "--baselines", "--json", "--det", tmp_path / "det.svg").out)
    assert list(report) == ["default", "language-model", "cosine", "logistic"]
    assert report["default"]["mean"]["min_cdet"] == pytest.approx(0)
    assert "<svg" in (tmp_path / "det.svg").read_text()
    assert "predicted" in track(*options, "--details", "--false-alarm", "2%").out


def test_a_topic_file_is_tracked_and_a_threshold_leaves_the_likely(track, tmp_path):
    (tmp_path / "topics.tsv").write_text("1\tchocolate\n2\tthe\n3\tgearbox\n")
    result = track("--topics", tmp_path / "topics.tsv")
    assert "topic 2 is left out" in result.err
    accepted = lines(result.out)
    likely = lines(track("--topics", tmp_path / "topics.tsv", "--threshold", "0.3").out)
    assert likely == [each for each in accepted if each["probability"] >= 0.3] != accepted
    assert {(each["topic"], each["id"].split("-")[1]) for each in likely} == {("1", "cocoa"), ("3", "car")}


def test_saving_overwrites_no_input(track, files, tmp_path):
    (tmp_path / "cocoa.json").write_text(files.examples.read_text())
    assert "would be overwritten" in track("--examples", tmp_path / "cocoa.json", "--save", tmp_path).err


def test_explanations_name_words(track):
    best = max(lines(track("--query", "chocolate", "--explain").out), key=lambda each: each["score"])
    assert "chocolate" in dict(best["terms"])


def test_feedback_is_saved_with_the_topic(track, files, tmp_path):
    (tmp_path / "said.csv").write_text("topic;doc;label\ncocoa;new-cocoa-0;1\ncocoa;new-cocoa-1;0\n")
    track(
        "--examples",
        files.examples,
        "--query",
        "../a/b",
        "--feedback",
        tmp_path / "said.csv",
        "--save",
        tmp_path,
    )
    topic = load_topic(tmp_path / "cocoa.json")
    assert (topic.examples[-1].id, topic.negatives[0].id) == ("new-cocoa-0", "new-cocoa-1")
    assert load_topic(tmp_path / "%2E.%2Fa%2Fb.json").query == "../a/b"


def test_an_index_serves_as_the_past(cli, track, files, tmp_path):
    build_index(files.past, tmp_path / "index", threads=1)
    result = cli(
        "track", "--past", tmp_path / "index", "--stream", files.stream, "--examples", files.examples
    )
    expected = lines(track("--examples", files.examples).out)
    assert [each["id"] for each in lines(result.out)] == [each["id"] for each in expected]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a 0 nowhere 1", (), "the example nowhere of topic a is not in the past"),
        ("a 0 past-cat-1 0", (), "only negatives"),
        ("", (), "has no examples"),
        ("a past-cat-1 1", ("--false-alarm", "0.0001"), "at least 9,999 documents"),
        ("a past-cat-1 1", ("--false-alarm", "5"), "for 1% give 0.01"),
        ("a past-cat-1 1", ("--query", "a"), "two topics have the id a"),
        ("a past-cat-1 1", ("--baselines",), "add --qrels"),
    ],
)
def test_mistakes_are_named_and_leave_no_output(track, tmp_path, rows, options, message):
    (tmp_path / "rows.txt").write_text(rows)
    result = track("--examples", tmp_path / "rows.txt", "--output", tmp_path / "out", *options)
    assert result.status == 1
    assert message in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("ending", ["a bad line", "ctrl-c"])
def test_a_pipe_is_answered_line_by_line(files, ending):
    arguments = ("track", "--past", files.past, "--examples", files.examples, "--stream", "-", "--all")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "feedstill", *arguments], text=True, **pipes) as process:
        for id in "ab":
            print(json.dumps({"id": id, "contents": "cocoa beans"}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == id
        if ending == "ctrl-c":
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (130, "feedstill: interrupted\n")
        else:
            print("{", file=process.stdin, flush=True)
            assert process.wait(60) == 1
            assert "line 3" in process.stderr.read()


def test_a_topic_is_made_edited_shown_and_tracked(cli, track, files, tmp_path):
    path, past = tmp_path / "wild.json", ("--past", files.past)
    (tmp_path / "note.txt").write_text("The jaguar hunts its prey in the jungle.")
    cli("topic", path, *past, "--add-example", "past-cat-0", "past-cocoa-0", tmp_path / "note.txt")
    edits = ("--drop-example", "past-cocoa-0", "--add-negative", "new-car-0", "--drop-term", "jaguar")
    shown = cli("topic", path, *past, "--stream", files.stream, *edits).out
    assert "Negative  new-car-0" in shown
    assert "\njungle " in shown and "\njaguar " not in shown
    assert [each.id for each in load_topic(path).examples] == ["past-cat-0", "note"]
    assert "past-cat-5 is accepted" in cli("topic", path, *past, "--explain", "past-cat-5").out
    assert json.loads(cli("topic", path, "--json").out)["topic"]["dropped_terms"] == ["jaguar"]
    assert sum("cat" in each["id"] for each in lines(track("--topic", path).out)) == 10


def test_a_failed_edit_saves_nothing(cli, files, tmp_path):
    path = tmp_path / "t.json"
    assert "make one with" in cli("topic", path).err
    assert "neither a file" in cli("topic", path, "--add-example", "missing").err
    assert "no words" in cli("topic", path, "--query", "the", "--past", files.past).err
    assert not path.exists()
