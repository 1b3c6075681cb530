"""Where the files of the built-in, model-written sample are. Its README says what they hold."""

from pathlib import Path

_FOLDER = Path(__file__).parent

FEEDS = _FOLDER / "feeds"
WIKI = _FOLDER / "wiki.xml"
TOPICS = _FOLDER / "topics.txt"
QRELS = _FOLDER / "qrels.txt"
