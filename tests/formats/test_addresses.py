import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats.addresses import (
    feed_address,
    secrets_in,
    text_without_credentials,
    without_credentials,
)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss@a.example/rss", "https://a.example/rss"),
        ("https://me:p@ss#w0rd@a.example/rss", "https://a.example/rss"),
        ("https://me:p@ss/w0rd@a.example/rss", "https://a.example/rss"),
        ("https://me:pw@a.example/@me/rss", "https://a.example/@me/rss"),
        ("https://a.example/rss?key=MXUbZQIYuedhuxADAzjL", "https://a.example/rss"),
        ("https://me:pass word@a.example/rss", "https://a.example/rss"),
        ("https://a.example/rss?api_key=1&page=2&accessToken=3#top", "https://a.example/rss?page=2#top"),
        (f"https://a.example/.rss?feed={'3f' * 20}&user=me", "https://a.example/.rss?user=me"),
        ("https://a.example/rss?auth=1", "https://a.example/rss"),
        ("https://a.example/rss?token=c2VjcmV0LXRva2Vu==", "https://a.example/rss"),
        ("https://a.example/rss?x=1;token=S", "https://a.example/rss?x=1"),
        ("https://a.example/rss?token=S&auth=T#top", "https://a.example/rss#top"),
        ("https://a.example/rss?token=S&", "https://a.example/rss"),
        ("https://a.example/rss#access_token=S", "https://a.example/rss"),
        ("https://a.example/rss?key=a8f3k2j9&x", "https://a.example/rss?x"),
        ("https://a.example/rss?key=123e4567-e89b-12d3-a456-426614174000", "https://a.example/rss"),
        ("https://a.example/p;jsessionid=9F1C07AB44E2D0C1?x=1", "https://a.example/p?x=1"),
        (
            "https://a.example/out?u=https://me:pw@b.example/?token=S",
            "https://a.example/out?u=https://b.example/",
        ),
        (
            "https://a.example/out?u=b.example%2F%3Ftoken%3DS%26p%3D1",
            "https://a.example/out?u=b.example%2F%3Fp%3D1",
        ),
    ],
)
def test_credentials_are_taken_out(url, shown):
    assert without_credentials(url) == shown


@pytest.mark.parametrize(
    "rest",
    [
        "@me/feed?author=me@b.example&keyword=monkey&design=1",
        f"videos.xml?channel_id={'3f' * 16}",
        f"rss?show={'3f' * 16}",
        "rss?assessment=maths&secretary=state&tokenizer=bpe&session=2027-spring",
        "rss?key=artificial-intelligence",
        "rss?key=MachineLearningForBeginners2024",
        "rss?key=covid19-vaccines-2021",
        *(
            f"rss?key={topic}"
            for topic in ("html5css3", "top10movies2024", "best4kmonitors2024", "1080p60fps")
        ),
        "rss?key=%E5%92%96%E5%95%A1%E8%B1%86",
        "podcasts?feed=aHR0cDovL3RlYS5leGFtcGxlL3Jzcw",
        "rss?",
        "rss?a=1&&b=2;#",
    ],
)
def test_an_ordinary_address_is_left_alone(rest):
    assert without_credentials(f"https://a.example/{rest}") == f"https://a.example/{rest}"


def test_only_the_pair_leaves_a_text():
    text = (
        "Listen (https://me:pw@a.example/1.mp3?token=S), or at a.example/?p=1&auth=x.y. Set token=mine & go"
    )
    shown = "Listen (https://a.example/1.mp3), or at a.example/?p=1. Set token=mine & go"
    assert text_without_credentials(text) == shown
    code = "curl https://a.example/?token=$TOKEN, smb://user:password@host or user=me;password=mine"
    assert text_without_credentials(code) == code


def test_a_feeds_own_secret_is_known_under_any_name():
    known = secrets_in("https://a.example/rss?token=c2VjcmV0LXRva2Vu%3D%3D&auth=gardening")
    assert without_credentials("/1.mp3?t=c2VjcmV0LXRva2Vu==&q=gardening", known) == "/1.mp3?q=gardening"
    assert without_credentials("/c2VjcmV0LXRva2Vu==/1.mp3", known) == "//1.mp3"


@given(
    st.lists(st.sampled_from(["a=1", "token=S", "b", "auth=S", "key=tea"]), min_size=1), st.sampled_from("&;")
)
def test_the_other_pairs_stay_in_order(pairs, separator):
    kept = separator.join(pair for pair in pairs if "S" not in pair)
    assert without_credentials(f"/rss?{separator.join(pairs)}") == f"/rss?{kept}".removesuffix("?")


def test_the_schemes_of_feed_readers_stand_for_http():
    assert feed_address("feed://a.example/rss") == "http://a.example/rss"
    assert feed_address("FEED:https://a.example/rss") == "https://a.example/rss"


@pytest.mark.parametrize("text", ["file:///notes.xml", "javascript:alert(1)", "http://", ""])
def test_other_schemes_are_refused(text):
    with pytest.raises(ValueError, match="only http"):
        feed_address(text)


@pytest.mark.parametrize("password", ["p/w", "p#w", "p@ss#w0rd", "p@ss/w0rd"])
def test_a_password_is_never_taken_for_a_host(password):
    with pytest.raises(ValueError, match="in a password write"):
        feed_address(f"https://me:{password}@a.example/rss")
