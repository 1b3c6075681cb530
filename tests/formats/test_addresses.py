import pytest

from feedstill.formats.addresses import feed_address, without_credentials


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss@a.example/rss", "https://a.example/rss"),
        ("https://a.example/rss?api_key=1&page=2&accessToken=3#top", "https://a.example/rss?page=2#top"),
        (f"https://a.example/.rss?feed={'3f' * 20}&user=me", "https://a.example/.rss?user=me"),
        ("https://a.example/rss?auth=1", "https://a.example/rss"),
    ],
)
def test_credentials_are_taken_out(url, shown):
    assert without_credentials(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/@me/feed?author=me@b.example&keyword=monkey&design=1",
        f"https://a.example/videos.xml?channel_id={'3f' * 16}",
    ],
)
def test_an_ordinary_address_is_left_alone(url):
    assert without_credentials(url) == url


def test_the_schemes_of_feed_readers_stand_for_http():
    assert feed_address("feed://a.example/rss") == "http://a.example/rss"
    assert feed_address("FEED:https://a.example/rss") == "https://a.example/rss"


@pytest.mark.parametrize("text", ["file:///notes.xml", "javascript:alert(1)", "http://", ""])
def test_other_schemes_are_refused(text):
    with pytest.raises(ValueError, match="only http"):
        feed_address(text)
