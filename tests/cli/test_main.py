import json

from feedstill import Entry, Fetch, add_fetches


def test_an_excluded_word_needs_no_quotes(cli, tmp_path):
    add_fetches([Fetch(id, (Entry(title=f"linux {id}"),)) for id in ("html", "kernel")], tmp_path)
    found = json.loads(cli("search", "linux", "-html", "--index", tmp_path, "--json").out)
    assert (found["query"], [hit["id"] for hit in found["hits"]]) == ("linux -html", ["kernel"])
