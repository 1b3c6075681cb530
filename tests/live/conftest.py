import pytest
from tests.live.site import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"
