"""Texts as unit vectors, by a sentence-embedding model in ONNX form."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from feedstill.support.arrays import Floats
from feedstill.support.errors import FeedstillError
from feedstill.support.workers import Workers, core_count

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
# The quantised network is three times as fast, and its vectors are nearly the same.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_CHARACTERS_PER_TOKEN = 20


class Embedder:
    """`model` is a folder or a name on Hugging Face. Texts are cut at `max_tokens`. Thread-safe."""

    def __init__(self, model: str = DEFAULT_MODEL, max_tokens: int = 128) -> None:
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            import tokenizers
        except ImportError as error:
            raise FeedstillError(
                "embeddings need the `semantic` extra: install it with `pip install 'feedstill[semantic]'`"
            ) from error
        network, vocabulary = _model_files(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            tokenizer: Any = tokenizers.Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=max_tokens)
            self._tokenizer, self._most_characters = (
                tokenizer.compile(),
                max_tokens * _MOST_CHARACTERS_PER_TOKEN,
            )
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.dimensions = len(self.embed_one("a"))
        except Exception as error:  # ONNX Runtime's errors have no other common base.
            raise FeedstillError(f"{model} is not a usable sentence-embedding model: {error}") from error

    def embed_one(self, text: str) -> Floats:
        """Texts are never batched: in a quantised network a vector depends on the rest of its batch."""
        valid = text[: self._most_characters].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(valid).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return unit(tokens.mean(axis=0))

    def stream(self, texts: Iterable[str], threads: int | None = None) -> Iterator[Floats]:
        """The texts' vectors in order, computed on all cores."""
        count = threads or core_count()
        with ThreadPoolExecutor(count) as pool:
            yield from Workers(count, pool).map(self.embed_one, texts)


@lru_cache(maxsize=2)
def load_embedder(model: str = DEFAULT_MODEL) -> Embedder:
    return Embedder(model)


def locate(model: str) -> str:
    """A name that means the same model from any working directory."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def unit(vectors: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def _model_files(model: str) -> tuple[Path, Path]:
    """The network and the tokenizer. Hugging Face is asked only for a model that is not in its cache."""
    if (folder := Path(model)).is_dir():
        networks = [folder / name for name in _NETWORKS if (folder / name).is_file()]
        if not networks or not (folder / _TOKENIZER).is_file():
            raise FeedstillError(f"the model folder {model} needs {_TOKENIZER} and model.onnx")
        return networks[0], folder / _TOKENIZER
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    unavailable = FeedstillError(
        f"the embedding model {model} is no folder, is not cached and cannot be downloaded from Hugging Face "
        "in ONNX form; check its name and the connection, or use `feedstill index --semantic --model FOLDER`"
    )
    try:
        for cached in (True, False):
            with suppress(EntryNotFoundError):
                vocabulary = Path(hf_hub_download(model, _TOKENIZER, local_files_only=cached))
                for name in _NETWORKS:
                    with suppress(EntryNotFoundError):
                        return Path(hf_hub_download(model, name, local_files_only=cached)), vocabulary
    except Exception as error:  # Those of the hub, of its HTTP library and of the disk.
        raise unavailable from error
    raise unavailable
