import json
import shutil
import sys

import numpy as np
import pytest

from feedstill import (
    Entry,
    FeedstillError,
    Fetch,
    Searcher,
    add_fetches,
    embed_index,
    rebuild_index,
    remove_feeds,
)
from feedstill.semantic import embedder, store, vectors

FEEDS = {
    "cats": ["My kitten sleeps all day", "Why the cat purrs", "A litter box for two cats"],
    "cars": ["Changing the brake pads", "My old sedan needs an engine", "Winter tyres for a truck"],
    "cakes": ["A sponge with lemon icing", "Whisk the eggs and sugar", "Chocolate brownies in the oven"],
    "stars": ["Saturn through a telescope", "A comet returns", "Photographing the Milky Way"],
}


def feed(id, texts):
    return Fetch(id, tuple(Entry(guid=str(n), text=text) for n, text in enumerate(texts)))


@pytest.fixture(scope="module")
def model():
    try:
        return embedder.load_embedder(embedder.DEFAULT_MODEL)
    except FeedstillError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    add_fetches([feed(*each) for each in FEEDS.items()], directory)
    return directory


@pytest.fixture
def plain(original, tmp_path):
    return shutil.copytree(original, tmp_path / "index")


@pytest.fixture
def embedded(plain, model):
    embed_index(plain)
    return plain


def ranked(directory, query="pets"):
    ranking = Searcher(directory).rank(query, "hybrid")
    return ranking.ids, ranking.scores.tolist()


def test_a_vector_does_not_depend_on_other_texts_or_threads(model):
    texts = ["a cat", "the stock market fell sharply today " * 40, "", "\ud800"]
    together = list(model.stream(texts, threads=2))
    assert (together[0] == model.embed_one(texts[0])).all()
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_feed_without_text_is_near_to_nothing(plain, model):
    add_fetches([feed("blank", [""])], plain)
    embed_index(plain)
    index = Searcher(plain).index
    assert vectors.FeedVectors(index).cosines("politics")[index.feed_number("blank")] == 0


def test_embedding_resumes_after_a_crash(plain, model, monkeypatch):
    def stream(texts, threads):
        yield from map(model.embed_one, list(texts)[:7])
        raise SystemError

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(vectors, "_SAVE_EVERY", 5)
        patch.setattr(model, "stream", stream)
        embed_index(plain)
    assert embed_index(plain).reused == 5


def test_feeds_are_found_by_meaning_and_the_user_is_told(embedded):
    results = Searcher(embedded).search("felines", "hybrid")
    best = results.hits[0]
    assert best.id == "cats" and len(best.entries) == 3 and "nearest in meaning" in results.notice
    assert best.shares["semantic"] > 0 and sum(best.shares.values()) == pytest.approx(best.score)
    assert Searcher(embedded).search("kitten", "hybrid").notice is None


def test_only_new_and_edited_texts_are_embedded(embedded):
    assert embed_index(embedded).embedded == 0
    add_fetches([feed("cats", ["My kitten naps", *FEEDS["cats"][1:], "Claws and sofas"])], embedded)
    assert embed_index(embedded).embedded == 2
    rebuild_index(embedded, threads=1)
    assert embed_index(embedded).embedded == 0


def test_an_index_that_has_changed_ranks_as_if_embedded_afresh(embedded):
    add_fetches([feed("dogs", ["Walking the puppy", "Pets at the vet"])], embedded)
    remove_feeds(["cakes"], embedded)
    before = ranked(embedded)
    shutil.rmtree(embedded / "semantic")
    embed_index(embedded)
    assert before[0][0] == "dogs" and before == ranked(embedded)


def test_too_much_news_is_not_embedded_during_a_search(embedded, monkeypatch):
    monkeypatch.setattr(vectors, "_MOST_TEXTS_ON_OPENING", 1)
    add_fetches([feed("dogs", ["Walking the puppy", "Pets at the vet"])], embedded)
    with pytest.raises(FeedstillError, match="2 new texts have no embeddings; run"):
        ranked(embedded)


def test_a_large_feed_is_sampled(embedded):
    add_fetches([feed("big", [f"note number {n}" for n in range(100)])], embedded)
    assert embed_index(embedded).embedded == vectors.ENTRIES_PER_FEED


def test_an_interrupted_run_keeps_its_work(plain, model, monkeypatch):
    def interrupted(texts, threads):
        yield model.embed_one(next(texts))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "stream", interrupted)
        embed_index(plain)
    assert embed_index(plain).reused == 1


@pytest.mark.parametrize("keep", [0, 10, 2000])
def test_damage_is_reported_and_mended(embedded, keep):
    expected, path = ranked(embedded), embedded / store.VECTORS
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(FeedstillError, match="is damaged; make it again"):
        ranked(embedded)
    embed_index(embedded)
    assert ranked(embedded) == expected


def test_a_newer_format_is_neither_read_nor_overwritten(embedded, monkeypatch):
    monkeypatch.setattr(store, "FORMAT_VERSION", 0)
    for use in (ranked, embed_index):
        with pytest.raises(FeedstillError, match="upgrade feedstill"):
            use(embedded)


def test_the_command_embeds_without_inputs_and_keeps_embeddings_current(plain, model, cli, tmp_path):
    assert cli("index", "--semantic", "--index", plain).status == 0
    (tmp_path / "new.txt").write_text("Training a puppy to sit")
    assert "Embedded 1 new texts" in cli("index", tmp_path / "new.txt", "--index", plain, "--threads", 1).err
    found = cli("search", "automobiles", "--index", plain, "--system", "hybrid", "--json", "--explain")
    assert json.loads(found.out)["hits"][0]["id"] == "cars"


def test_a_model_from_a_folder(embedded, tmp_path, monkeypatch):
    expected = ranked(embedded)
    (tmp_path / "model").mkdir()
    for path in embedder._model_files(embedder.DEFAULT_MODEL):
        (tmp_path / "model" / path.name).symlink_to(path)
    monkeypatch.chdir(tmp_path)
    report = embed_index(embedded, model="model")
    monkeypatch.chdir(embedded)
    assert report.reused == 0 and ranked(embedded) == expected


def test_without_embeddings(plain, cli):
    result = cli("search", "cats", "--index", plain, "--system", "hybrid")
    assert result.status != 0 and "index --semantic" in result.err


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(FeedstillError, match="`semantic` extra"):
        embedder.Embedder()


def test_offline_without_the_model(monkeypatch, tmp_path):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(FeedstillError, match="cannot be downloaded"):
        embedder.Embedder()


def test_a_folder_that_holds_no_model(tmp_path, model):
    with pytest.raises(FeedstillError, match=r"needs tokenizer\.json and model\.onnx"):
        embedder.Embedder(str(tmp_path))
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("nonsense")
    with pytest.raises(FeedstillError, match="not a usable"):
        embedder.Embedder(str(tmp_path))
