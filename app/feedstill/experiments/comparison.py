"""Runs an experiment: our systems, the real Anserini and run files, measured side by side."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

import feedstill
from feedstill.experiments import anserini
from feedstill.experiments.evaluation import Evaluation, evaluate, judged_topics, load_qrels
from feedstill.experiments.experiment_file import load_experiment, save_experiment
from feedstill.experiments.measures import parse_measures
from feedstill.experiments.settings import Experiment
from feedstill.experiments.tables import ResultTable, summary_records, summary_table, to_csv
from feedstill.formats.experiments.runs import read_run, write_run
from feedstill.formats.experiments.topics import read_topics
from feedstill.index.manifest import stored_analyzer
from feedstill.model.run import Qrels, Run, Topic
from feedstill.model.system import System
from feedstill.retrieval.systems import system_files
from feedstill.support.errors import FeedstillError, PathArg
from feedstill.support.files import replacing
from feedstill.support.workers import core_count

type Contender = System | Run | str
"""One of our systems, a finished run, or the name of one of Anserini's baselines."""

# Not `experiment.toml`, which may be the user's own file.
_SAVED = ("table.md", "table.tex", "table.csv", "report.html", "rerun.toml")


@dataclass(frozen=True)
class Comparison:
    experiment: Experiment
    topics: Sequence[Topic]
    qrels: Qrels
    runs: Sequence[Run]
    evaluation: Evaluation
    seconds_per_topic: dict[str, float]
    """Wall time after start-up, for the systems that were run here."""
    note: str = ""
    """What a reader of the table must know of its rows."""

    def table(self) -> ResultTable:
        table = summary_table(self.evaluation, self.seconds_per_topic, self.experiment.alpha)
        return replace(table, caption=f"{table.caption} {self.note}".strip())

    def _repr_html_(self) -> str:
        return self.table().to_html()

    def to_csv(self) -> str:
        return to_csv(summary_records(self.evaluation, self.seconds_per_topic))

    def to_html(self) -> str:
        """A report with plots, in one file that loads nothing."""
        from feedstill.experiments.report import render_report

        return render_report(self.table(), self.evaluation, self.runs, self.qrels, self.topics)

    def save(self, folder: PathArg) -> None:
        """Write the table in every format, the report, the runs, and the experiment that makes them again."""
        table = self.table()
        *pages, rerun = (Path(folder, name) for name in _SAVED)
        texts = (table.to_markdown(), table.to_latex(), self.to_csv(), self.to_html())
        for path, text in zip(pages, texts, strict=True):
            with replacing(path) as scratch:
                scratch.write_text(text, encoding="utf-8", errors="replace")
        for place, path in _run_files(self.experiment, folder).items():
            write_run(self.runs[place], path)
        save_experiment(self.experiment, rerun)


def files_saved(experiment: Experiment, folder: PathArg) -> list[Path]:
    return [*(Path(folder, name) for name in _SAVED), *_run_files(experiment, folder).values()]


def files_read(experiment: Experiment) -> Iterator[PathArg | None]:
    yield from (experiment.qrels, experiment.topics, experiment.index, experiment.wiki, *experiment.inputs)
    for name in experiment.systems:
        if not name.startswith(anserini.PREFIX):
            yield from [name] if _is_run_file(name) else system_files(name)


def compare(
    experiment: Experiment | PathArg,
    *,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Comparison:
    """Run an experiment, or its TOML file. `progress` is told of each step as it begins."""
    experiment = experiment if isinstance(experiment, Experiment) else load_experiment(experiment)
    # Whatever can be wrong with the settings is found before any slow step.
    parse_measures(experiment.measures)
    qrels = load_qrels(experiment.qrels)
    contenders = [_contender(name) for name in experiment.systems]
    topics = read_topics(experiment.topics) if experiment.topics else []
    judged_topics([topic.id for topic in topics], qrels, str(experiment.topics))

    notices: tuple[str, ...] = ()
    note = ""
    if all(isinstance(contender, Run) for contender in contenders):
        timed: list[tuple[Run, float | None]] = [(run, None) for run in contenders if isinstance(run, Run)]
    elif not topics:
        raise FeedstillError("systems need topics to run on; give a topic file (--topics)")
    else:
        if experiment.inputs:
            _read_inputs(experiment, threads, bool(progress))
        index = feedstill.Index(experiment.index)
        if experiment.fingerprint not in (None, index.manifest.fingerprint):
            notices = (f"{experiment.index} holds another corpus than this experiment was first run on",)
        if any(isinstance(contender, str) for contender in contenders):
            note = f"The rows named {anserini.PREFIX} are Anserini's own SearchCollection on the same text."
            if (name := index.manifest.analyzer.name) != "anserini":
                note += f" The others use the {name} analyzer, and so other terms."
                notices += (
                    f"{experiment.index} has the {name} analyzer and Anserini its own, so equal models rank "
                    "differently; for the same terms, index with --analyzer anserini",
                )
        experiment = msgspec.structs.replace(experiment, fingerprint=index.manifest.fingerprint)
        workers = threads or core_count()
        timed = list(
            _run_all(contenders, index, topics, experiment, workers, progress or (lambda step: None))
        )

    runs = [run for run, _ in timed]
    evaluation = evaluate(
        qrels,
        runs,
        experiment.measures,
        test=experiment.test,
        correction=experiment.correction,
        ignore_identical_ids=experiment.ignore_identical_ids,
    )
    return Comparison(
        experiment,
        topics,
        qrels,
        [Run(name, run.rankings) for name, run in zip(evaluation.runs, runs, strict=True)],
        replace(evaluation, notices=notices + evaluation.notices),
        {name: took for name, (_, took) in zip(evaluation.runs, timed, strict=True) if took is not None},
        note,
    )


def _read_inputs(experiment: Experiment, threads: int | None, progress: bool) -> None:
    analyzer = experiment.analyzer and stored_analyzer(Path(experiment.index)).with_settings(
        {"name": experiment.analyzer}
    )
    feedstill.build_index(
        experiment.inputs, experiment.index, analyzer=analyzer, threads=threads, progress=progress
    )


def _run_files(experiment: Experiment, folder: PathArg) -> dict[int, Path]:
    """Where the run of each system that is not a run already is saved, by its place in the experiment."""
    paths: dict[int, Path] = {}
    for place, name in enumerate(experiment.systems):
        if not _is_run_file(name):
            path = Path(folder, "runs", re.sub(r"[^\w+-]+", "-", Path(name).stem) + ".run")
            paths[place] = path.with_stem(f"{path.stem}-{place + 1}") if path in paths.values() else path
    return paths


def _contender(name: str) -> Contender:
    if name.startswith(anserini.PREFIX):
        anserini.baseline_options(name.removeprefix(anserini.PREFIX))
        return name.removeprefix(anserini.PREFIX)
    if not _is_run_file(name):
        system = feedstill.load_system(name)
        # Files are often copies of one preset, with its name still inside.
        return (
            system
            if name in feedstill.preset_names()
            else msgspec.structs.replace(system, name=Path(name).stem)
        )
    if not Path(name).exists():
        raise FeedstillError(
            f"{name} is no file and no preset; give a run file, a TOML system, {anserini.PREFIX}bm25 or the "
            f"like, or one of {', '.join(feedstill.preset_names())}"
        )
    return read_run(name)


def _is_run_file(name: str) -> bool:
    return not (
        name in feedstill.preset_names() or name.startswith(anserini.PREFIX) or name.lower().endswith(".toml")
    )


def _run_all(
    contenders: Sequence[Contender],
    index: feedstill.Index,
    topics: Sequence[Topic],
    experiment: Experiment,
    threads: int,
    progress: Callable[[str], None],
) -> Iterator[tuple[Run, float | None]]:
    searcher = feedstill.Searcher(index, experiment.wiki)
    hits, fields = experiment.hits, experiment.fields
    # One topic each keeps loading and compiling out of the times, and shows at once what a system lacks.
    for system in (contender for contender in contenders if isinstance(contender, System)):
        searcher.rank(topics[0].text(fields), system, hits)
    with ExitStack() as stack:
        if any(isinstance(contender, str) for contender in contenders):
            progress("preparing Anserini's own index")
            lucene = stack.enter_context(anserini.anserini_index(index))
        for contender in contenders:
            if isinstance(contender, Run):
                yield contender, None
            elif isinstance(contender, str):
                progress(f"running {anserini.PREFIX}{contender}")
                analyzer = index.manifest.analyzer
                yield anserini.search(
                    lucene, analyzer, topics, contender, hits=hits, fields=fields, threads=threads
                )
            else:
                progress(f"running {contender.name}")
                start = time.perf_counter()
                run = searcher.run(topics, contender, hits=hits, fields=fields, threads=threads)
                yield run, (time.perf_counter() - start) / len(topics)
