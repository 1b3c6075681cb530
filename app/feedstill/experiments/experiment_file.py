"""An experiment as one TOML file. Its paths are relative to the file, so the two can travel together."""

import os
from collections.abc import Callable
from pathlib import Path

import msgspec
import tomli_w

from feedstill import preset_names
from feedstill.experiments.anserini import PREFIX
from feedstill.experiments.settings import Experiment
from feedstill.formats.settings import read_toml
from feedstill.model.settings import SettingError, checked
from feedstill.support.errors import InputError, PathArg
from feedstill.support.files import replacing

FORMAT = 1


def is_experiment(path: PathArg) -> bool:
    """As against a system's TOML file."""
    return Path(path).suffix.lower() == ".toml" and not {"systems", "qrels"}.isdisjoint(read_toml(path))


def load_experiment(path: PathArg) -> Experiment:
    settings = read_toml(path)
    if str(settings.pop("format", FORMAT)) != str(FORMAT):
        raise InputError(path, "was written by a newer feedstill; upgrade to read it")
    for key in ("systems", "inputs", "fields", "measures"):
        if isinstance(settings.get(key), str):
            settings[key] = [settings[key]]
    try:
        experiment = checked("", settings, Experiment)
    except SettingError as error:
        keys = ", ".join(Experiment.__struct_fields__)
        raise InputError(path, f"{error}; an experiment's settings are {keys}") from None
    folder = Path(path).parent
    return _with_paths(experiment, lambda name: str(folder / Path(name.replace("\\", "/")).expanduser()))


def save_experiment(experiment: Experiment, path: PathArg) -> None:
    folder = Path(path).resolve().parent
    moved = _with_paths(
        experiment, lambda name: Path(os.path.relpath(Path(name).resolve(), folder)).as_posix()
    )
    with replacing(path) as scratch:
        scratch.write_text(tomli_w.dumps({"format": FORMAT, **msgspec.to_builtins(moved)}), encoding="utf-8")


def _with_paths(experiment: Experiment, move: Callable[[str], str]) -> Experiment:
    def move_system(name: str) -> str:
        if name in preset_names() or name.startswith(PREFIX):
            return name
        # A file called bm25 must not turn into the preset.
        return f"./{move(name)}" if move(name) in preset_names() else move(name)

    return msgspec.structs.replace(
        experiment,
        systems=tuple(map(move_system, experiment.systems)),
        inputs=tuple(map(move, experiment.inputs)),
        qrels=move(experiment.qrels),
        index=move(experiment.index),
        topics=experiment.topics and move(experiment.topics),
        wiki=experiment.wiki and move(experiment.wiki),
    )
