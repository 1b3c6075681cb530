import pytest
from tests.live.mailbox import Mailbox
from tests.live.site import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"
