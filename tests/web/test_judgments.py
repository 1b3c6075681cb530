import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from feedstill.formats.experiments.topics import read_topics
from feedstill.web.judgments import Judgments


def test_run_and_eval_use_what_was_judged(serve, index, cli, tmp_path):
    client = serve(index)
    first, second = client.hits("bread baking")[:2]
    client.post("/judgments", data={"q": "bread baking", "feed": first, "verdict": "false"})
    client.post("/api/judgments", json={"q": " Bread  BAKING", "feed": second, "verdict": True})
    topics, qrels = index / "judgments/topics.jsonl", index / "judgments/qrels.txt"
    assert sorted(qrels.read_text().splitlines()) == sorted([f"1 0 {first} 0", f"1 0 {second} 1"])
    assert client.page("/judgments").xpath("//td//text()") == ["1", "bread baking", "1", "1"]
    assert cli("run", "--index", index, "--topics", topics, "--output", tmp_path / "run").status == 0
    # The one relevant feed is second.
    assert "0.5000" in cli("eval", qrels, tmp_path / "run").out


def test_a_judgment_is_shown_and_can_be_taken_back(serve, index):
    client = serve(index)

    def pressed():
        return client.page("/", q="quokka").xpath("//button[@aria-pressed='true']/text()")

    judgment = {"q": "quokka", "feed": client.hits("quokka")[0], "back": "/?q=quokka#hit-1"}
    response = client.post("/judgments", data=judgment | {"verdict": "true"})
    assert (response.status_code, response.headers["location"]) == (303, "/?q=quokka#hit-1")
    assert pressed() == ["Relevant"]
    client.post("/judgments", data=judgment | {"verdict": ""})
    assert pressed() == []
    assert "Nothing judged yet" in client.page("/judgments").text_content()


def test_an_unknown_feed_or_an_empty_query_is_not_recorded(client):
    for query, feed in [("bread", "nobody"), (" ", "four-am")]:
        assert (
            client.post("/api/judgments", json={"q": query, "feed": feed, "verdict": True}).status_code == 400
        )
    assert client.get("/api/judgments").json() == []


def test_any_query_survives_as_a_topic(tmp_path):
    queries = ["<top> <num> 9", 'a "b"\tc', "gītā\u2028😀", "12"]
    judgments = Judgments(tmp_path)
    for query in queries:
        judgments.record(query, "feed", True)
    assert [topic.title for topic in read_topics(judgments.topics_file)] == [
        "<top> <num> 9",
        'a "b" c',
        "gītā 😀",
        "12",
    ]
    assert all(judgments.verdicts(query) == {"feed": True} for query in queries)


def test_topics_already_in_the_qrels_keep_their_numbers_and_grades(tmp_path):
    (tmp_path / "qrels.txt").write_text("7 0 a 2\n")
    Judgments(tmp_path).record("chess", "b", True)
    assert (tmp_path / "qrels.txt").read_text() == "7 0 a 2\n8 0 b 1\n"


def test_simultaneous_judgments_are_all_kept(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Judgments(tmp_path).record(f"query {n % 3}", f"feed-{n}", True), range(12)))
    assert [len(topic.verdicts) for topic in Judgments(tmp_path).topics()] == [4, 4, 4]


def test_a_judged_query_opens_on_its_judged_feeds_where_they_can_be_changed(serve, index):
    client = serve(index)
    odd = 'odd "id" <i>/?#'
    assert not {odd, "silver-bath"} & set(client.hits("bread", system="bm25"))
    for feed in (odd, "silver-bath"):
        client.post("/api/judgments", json={"q": "bread", "feed": feed, "verdict": False})
    judged = client.follow(client.page("/judgments"), "bread")
    assert judged.xpath("//input[@name='feed']/@value") == [odd, "silver-bath"]
    changed = client.press(judged, "Relevant")
    assert changed.xpath("//button[@aria-pressed='true']/text()") == ["Relevant", "Not relevant"]


def test_the_commands_that_the_page_shows_run_anywhere(serve, index, tmp_path):
    client = serve(index)
    client.post("/api/judgments", json={"q": "bread", "feed": client.hits("bread")[0], "verdict": True})
    commands = client.page("/judgments").findtext(".//pre")
    shell = subprocess.run(
        ["/bin/sh", "-ec", commands],
        cwd=tmp_path,
        env=os.environ | {"PATH": ""},
        capture_output=True,
        text=True,
    )
    assert shell.returncode == 0 and "1.0000" in shell.stdout
