import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from feedstill.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real collections."""
    if not os.environ.get("FEEDSTILL_DATA"):
        pytest.skip("FEEDSTILL_DATA is not set")
    return Path(os.environ["FEEDSTILL_DATA"]).resolve()


@pytest.fixture(scope="session")
def real_index(data, tmp_path_factory):
    """The index of "podcasts", "communities" or "cacm", built once per test run."""
    from feedstill import build_index

    root = Path(os.environ.get("FEEDSTILL_TEST_INDEXES") or tmp_path_factory.mktemp("real"))

    def index_of(name):
        if not (root / name / "manifest.json").exists():
            build_index([data / "cacm/cacm.tar.gz" if name == "cacm" else data / name / "feeds"], root / name)
        return root / name

    return index_of


@pytest.fixture
def cli(capsys):
    """Runs the command in this process and returns its `status`, `out` and `err`."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def searcher_of(tmp_path_factory):
    """Indexes fetches, and opens the index."""
    from feedstill import Searcher, add_fetches

    def build(*fetches):
        directory = tmp_path_factory.mktemp("index")
        add_fetches(fetches, directory)
        return Searcher(directory)

    return build


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
