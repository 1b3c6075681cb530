import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from tests.live.mailbox import Mailbox
from tests.live.site import Site
from tests.web.client import Client

from feedstill import add_fetches, build_index, sample, web
from feedstill.model.feed import Entry, Fetch

SCRIPT = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


@contextmanager
def serving(index, **options):
    with web.listen(0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = web.make_server(web.create_app(index, **options))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with Client(address) as client:
                client.get("/static/icon.svg")
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def shared_index(tmp_path_factory):
    """The sample, and one feed that is full of markup. Tests that write take `index`."""
    path = tmp_path_factory.mktemp("web") / "index"
    build_index([sample.FEEDS], path, threads=1)
    entry = Entry("1", "javascript:document.title='run'", f"{SCRIPT} title", f"{SCRIPT} quokka <b>", 86400)
    feed = Fetch(
        'odd "id" <i>/?#', (entry,), f"{SCRIPT} feed", SCRIPT, " JavaScript:alert(1)", "data:text/html,x"
    )
    add_fetches([feed], path)
    return path


@pytest.fixture(scope="session")
def client(shared_index):
    with serving(shared_index) as client:
        yield client


@pytest.fixture
def index(shared_index, tmp_path):
    return shutil.copytree(shared_index, tmp_path / "index")


@pytest.fixture
def serve():
    """Starts a server of the test's own, and returns its client."""
    with ExitStack() as stack:
        yield lambda index, **options: stack.enter_context(serving(index, **options))


@pytest.fixture
def post_news(index):
    """Adds two entries to a known feed, one of them about baking."""

    def post():
        text = "A wet sourdough dough, strong flour, a little yeast and a hot oven: baking bread at its best."
        loaf = Entry(
            "loaf", "https://crust-and-crumb.example.org/loaf", "A <b>better</b> loaf", text, 1_790_000_000
        )
        other = Entry("tax", "", "Tax return", "The forms are due on Monday.", 1_790_000_000)
        add_fetches(
            [Fetch("crust-and-crumb", (loaf, other), "Crust and Crumb", fetched=1_790_000_000)], index
        )

    return post


@pytest.fixture
def site():
    """A server of feeds."""
    with Site() as running:
        yield running


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running
