import re
from pathlib import Path

from feedstill import Entry, Fetch, Index, Searcher, add_fetches, build_index, read_qrels, read_topics, sample


def test_the_sample_merges_its_fetches_and_fits_its_judgments(tmp_path):
    report = build_index(sample.FEEDS, tmp_path, threads=1)
    assert (report.feeds, report.entries, list(report.skipped)) == (37, 37 * 8, [])
    searcher, qrels = Searcher(tmp_path), read_qrels(sample.QRELS)
    assert [topic.id for topic in read_topics(sample.TOPICS)] == list(qrels)
    assert {feed for grades in qrels.values() for feed in grades} < set(searcher.index.feed_ids)
    # The second fetch edits this word away.
    assert "porcelain" in (sample.FEEDS / "feeds-20260531.txt").read_text()
    assert not searcher.rank("porcelain")


def test_the_topics_folder_holds_the_samples_files():
    for file in (sample.TOPICS, sample.QRELS):
        assert (Path(__file__).parents[2] / "topics" / file.name).read_bytes() == file.read_bytes()


def test_the_demo_shows_both_jobs_and_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("demo")
    assert result.status == 0 and not list(tmp_path.iterdir())
    assert "Light and Grain" in result.out and "depth of field" in result.out
    precision = dict(re.findall(r"^([\w-]+) +([01]\.\d{4})", result.out, re.MULTILINE))
    assert list(precision) == ["bm25", "cmu-feed", "cmu-feed-wiki", "cmu-entry", "cmu-entry-wiki", "default"]
    assert float(precision["default"]) > float(precision["bm25"])
    assert re.search(r"Bread baking in a heatwave +crust-and-crumb", result.out)


def test_a_kept_index_can_be_searched_and_shown_again(cli, tmp_path):
    first = cli("demo", "--index", tmp_path / "kept")
    assert "Estuary Notes" in cli("search", "bird watching", "--index", tmp_path / "kept").out
    assert cli("demo", "--index", tmp_path / "kept").out == first.out


def test_the_demo_stays_out_of_a_users_index(cli, tmp_path):
    add_fetches([Fetch("mine", (Entry("1", text="chess"),))], tmp_path)
    result = cli("demo", "--index", tmp_path)
    assert result.status == 1 and "new folder" in result.err
    assert Index(tmp_path).feed_ids == ["mine"] and not (tmp_path / "wiki").exists()
