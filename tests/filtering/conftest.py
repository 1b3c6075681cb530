import json
import random
from types import SimpleNamespace

import pytest

from feedstill.filtering import Document, Past, TrackedTopic

SUBJECTS = {
    "cocoa": "cocoa beans harvest ghana chocolate plantation grinding butter",
    "cat": "jaguar jungle prey predator spotted rainforest hunting cubs",
    "car": "jaguar engine saloon horsepower dealer gearbox coupe chassis",
}
FILLER = ["".join(random.Random(n).choices("bcdfghklmnprtvz", k=6)) + "o" for n in range(1500)]
FREQUENCIES = [1 / (rank + 5) for rank in range(len(FILLER))]


def stories(prefix, subject, count):
    """Filler words of Zipfian frequencies and, for a subject, its first word and some of the others."""
    draw = random.Random(f"{prefix} {subject}")
    documents = []
    for number in range(count):
        words = draw.choices(FILLER, FREQUENCIES, k=draw.randint(20, 50))
        if subject:
            first, *others = SUBJECTS.get(subject, subject).split()
            words += [first, first, *draw.sample(others, min(5, len(others)))]
        documents.append(Document(f"{prefix}-{subject or 'other'}-{number}", " ".join(words)))
    return documents


@pytest.fixture(scope="session")
def world():
    earlier = stories("past", "", 1500) + [each for name in SUBJECTS for each in stories("past", name, 12)]
    stream = stories("new", "", 1500) + [each for name in SUBJECTS for each in stories("new", name, 10)]
    random.Random(0).shuffle(stream)
    cocoa = TrackedTopic("cocoa", examples=tuple(stories("past", "cocoa", 3)))
    return SimpleNamespace(earlier=earlier, past=Past(earlier), stream=stream, cocoa=cocoa, stories=stories)


@pytest.fixture(scope="session")
def files(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracking")
    for name, documents in (("past", world.earlier), ("stream", world.stream)):
        lines = (json.dumps({"id": each.id, "contents": each.text}) + "\n" for each in documents)
        (folder / f"{name}.jsonl").write_text("".join(lines))
    (folder / "examples.txt").write_text("".join(f"cocoa 0 {each.id} 1\n" for each in world.cocoa.examples))
    (folder / "qrels.txt").write_text("".join(f"cocoa 0 new-cocoa-{n} 1\n" for n in range(10)))
    return SimpleNamespace(**{path.stem: path for path in folder.iterdir()})
