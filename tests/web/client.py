"""Uses the pages as a browser without JavaScript does."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from lxml import html


class Client(httpx.Client):
    def __init__(self, address):
        super().__init__(base_url=address, trust_env=False, timeout=120)

    def page(self, path, **parameters):
        return _parsed(self.get(path, params=parameters or None))

    def follow(self, page, text):
        """Opens the first link that has this text."""
        return self.page(page.xpath("//a[normalize-space() = $text]/@href", text=text)[0])

    def press(self, page, label, files=None, **fields):
        """Sends the form of the first button with this label, with `fields` filled in."""
        button = page.xpath("//button[normalize-space() = $label]", label=label)[0]
        form, values = next(button.iterancestors("form")), {}
        assert set(fields) | set(files or ()) <= set(form.xpath(".//@name"))
        for name, value in [
            *form.form_values(),
            *((name, button.get("value")) for name in button.xpath("@name")),
        ]:
            values.setdefault(name, []).append(value)
        action = button.get("formaction", form.get("action"))
        if form.method == "GET":
            return self.page(action, **values | fields)
        response = self.post(action, data=values | fields, files=files)
        assert response.status_code == 303, response.text
        return self.page(response.headers["location"])

    def hits(self, query, **parameters):
        response = self.get("/api/search", params={"q": query, **parameters})
        assert response.status_code == 200, response.text
        return [hit["id"] for hit in response.json()["hits"]]

    def finish_fetching(self):
        wait_until(lambda: self.page("/subscriptions").find(".//progress") is None)


def texts(page, name):
    """Of the elements of this class."""
    return [" ".join(each.text_content().split()) for each in page.find_class(name)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def serve_command(index):
    """Yields the process of `feedstill serve` and a client, and kills it at the end."""
    command = [sys.executable, "-m", "feedstill", "serve", "--index", index, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            [address] = re.findall(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())
            with Client(address) as client:
                yield process, client
        finally:
            process.kill()


def _parsed(response):
    assert response.status_code == 200, response.text
    return html.fromstring(response.text, base_url=str(response.url))
