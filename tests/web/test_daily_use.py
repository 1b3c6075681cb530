"""From an empty directory to a mail, using only the pages of a server that is killed on the way."""

from tests.live.site import rss
from tests.web.client import serve_command, texts, wait_until

FEEDS = {
    "Bakery": ["Rye: a sourdough with rye flour", "Buns: sweet dough, baked hot"],
    "Harbour": ["Tides: spring tides this week", "Knots: how to tie a bowline"],
    "Garden": ["Beans: sowing them in May", "Slugs: and what eats them"],
}


def test_import_search_watch_kill_restart_and_receive_one_mail(tmp_path, site, mailbox):
    def publish(name, *news):
        return site.add(f"/{name}", rss(*news, *FEEDS[name], title=name))

    outlines = "".join(f'<outline xmlUrl="{publish(name)}"/>' for name in FEEDS)
    with serve_command(tmp_path) as (_, client):
        client.press(
            client.page("/"), "Import", files={"file": ("mine.opml", f"<opml><body>{outlines}</body></opml>")}
        )
        client.finish_fetching()
        wait_until(lambda: "3 feeds and 6 entries" in client.page("/").text_content())
        feeds = client.press(client.page("/"), "Find feeds", q="sourdough")
        assert texts(feeds, "hit")[0].startswith("1 Bakery")
        entries = client.follow(feeds, "Entries")
        assert [text.split()[0] for text in texts(entries, "entry")] == ["Rye"]
        watch = client.follow(client.press(entries, "Watch this search"), "Edit")
        client.press(watch, "Add address", address=mailbox.address)
        client.press(client.page("/subscriptions"), "Turn on", shortest_minutes="0.02")

    publish("Bakery", "Sourdough for beginners: flour, water and time")
    publish("Harbour", "Fog: the ferry stays in port")
    with serve_command(tmp_path) as (_, client):
        wait_until(lambda: mailbox.messages)
        client.press(client.page("/subscriptions"), "Turn off")
        client.finish_fetching()

    with serve_command(tmp_path) as (_, client):
        client.press(client.page("/subscriptions"), "Fetch now")
        client.finish_fetching()
        assert len(texts(client.page("/watches"), "alert")) == 1
    [mail] = mailbox.messages
    assert "Sourdough for beginners" in mail["subject"] + mail.get_body().get_content()
