import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from feedstill import sample
from feedstill.experiments import read_judgments, record_judgment
from feedstill.formats.experiments.runs import read_run


@pytest.fixture
def judge(cli, index, tmp_path, monkeypatch):
    def run(keys, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{key}\n" for key in keys)))
        return cli("judge", "--index", index, "--topics", sample.TOPICS, "--qrels", tmp_path / "q", *options)

    return run


def test_judging_saves_each_answer_and_resumes(judge, searcher, topics, tmp_path):
    first, second = (searcher.rank(topic.title, "qld", 3).ids for topic in topics[:2])
    assert searcher.index.feed(first[0]).title in judge("y?snu2q", "--depth", 3).out
    assert read_run(tmp_path / "q.pool").rankings[topics[0].id].ids == list(first)
    assert read_judgments(tmp_path / "q") == {topics[0].id: {first[0]: 1, first[2]: 2}}
    assert "3 of " in judge("tN", "--depth", 3).err
    judge("n", "--depth", 3)
    assert read_judgments(tmp_path / "q") == {
        topics[0].id: {first[0]: 1, first[2]: 2, first[1]: 0},
        topics[1].id: {second[0]: 0},
    }


def test_any_run_can_be_the_pool(judge, searcher, topics, tmp_path):
    feed = searcher.index.feed_ids[0]
    (tmp_path / "pool").write_text(f"{topics[1].id} Q0 {feed} 1 1 x\n")
    assert "1 of 1 pooled" in judge("y", "--pool", tmp_path / "pool").err
    assert read_judgments(tmp_path / "q") == {topics[1].id: {feed: 1}}
    (tmp_path / "pool").write_text(f"{topics[1].id} Q0 elsewhere 1 1 x\n")
    assert "no feed elsewhere" in judge("y", "--pool", tmp_path / "pool").err


def test_judges_at_work_together_lose_nothing(tmp_path):
    (tmp_path / "q").write_text("51 0 old 2\n")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: record_judgment(tmp_path / "q", "051", f"feed {n}", 1), range(12)))
    assert read_judgments(tmp_path / "q") == {"51": {"old": 2} | {f"feed%20{n}": 1 for n in range(12)}}
