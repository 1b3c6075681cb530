from feedstill import Entry, Fetch


def show(id, *texts, footer=""):
    entries = (Entry(guid=text, text=f"{text} {footer}") for text in texts)
    return Fetch(id, tuple(entries))


def others():
    return [
        show(f"other-{n}", *(f"weather{m} rain{m} cloud wind{m} sun{n}" for m in range(12)), "hollis")
        for n in range(8)
    ]


def test_shared_terms_leave_out_one_feeds_names(searcher_of):
    searcher = searcher_of(
        show("a", "murder hollis trial", "hollis jury murder", "trial judge hollis murder"),
        show("b", "murder trial begins", "jury hears murder"),
        *others(),
    )
    assert {term for term, _ in searcher.expand("murder", "default").rm} == {"murder", "trial", "jury"}
    assert "hollis" in dict(searcher.expand("murder", "cmu-feed").rm)


def test_a_footer_on_every_entry_counts_once(searcher_of):
    shows = [
        show(id, *(f"{id}{n} murder case{n} end" for n in range(9)), footer="visit sponsor today")
        for id in "ab"
    ]
    searcher = searcher_of(*shows, *others())
    assert "sponsor" not in dict(searcher.expand("murder", "default").rm)
    assert "murder" in dict(searcher.expand("murder", "default").rm)
    assert "sponsor" in dict(searcher.expand("murder", "cmu-feed").rm)
