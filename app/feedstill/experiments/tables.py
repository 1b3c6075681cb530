"""Results as tables for the terminal, a spreadsheet, a README or a paper."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from feedstill.experiments.evaluation import Evaluation
from feedstill.experiments.measuring import is_count

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {special: f"\\{special}" for special in "&%$#_{}"}


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    significant: bool = False


@dataclass(frozen=True)
class ResultTable:
    """The first column names the rows, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    def plain_rows(self) -> list[list[str]]:
        """Figures stay aligned whether or not they carry a star."""
        starred = [any(cell.significant for cell in column) for column in zip(*self.rows, strict=True)]
        return [
            [
                cell.text + ("*" if cell.significant else " " * pad)
                for cell, pad in zip(row, starred, strict=True)
            ]
            for row in self.rows
        ]

    def to_markdown(self) -> str:
        def show(cell: Cell) -> str:
            text = f"**{_markdown(cell.text)}**" if cell.best else _markdown(cell.text)
            return text + "\\*" * cell.significant

        rule = ["---", *["---:"] * (len(self.header) - 1)]
        lines = [map(_markdown, self.header), rule, *(map(show, row) for row in self.rows)]
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"{table}\n{_markdown(self.caption)}\n" if self.caption else table

    def to_html(self) -> str:
        from html import escape

        def show(cell: Cell) -> str:
            text = f"<b>{escape(cell.text)}</b>" if cell.best else escape(cell.text)
            return f"<td>{text}{'*' * cell.significant}</td>"

        header = "".join(f"<th>{escape(heading)}</th>" for heading in self.header)
        rows = "".join(f"<tr>{''.join(map(show, row))}</tr>" for row in self.rows)
        table = f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"
        return f"{table}<p>{escape(self.caption)}</p>"

    def to_latex(self) -> str:
        """Needs the booktabs package."""

        def show(cell: Cell) -> str:
            text = f"\\textbf{{{_latex(cell.text)}}}" if cell.best else _latex(cell.text)
            return text + r"\rlap{$^{*}$}" * cell.significant

        lines = [
            r"\begin{table}",
            r"\centering",
            f"\\caption{{{_latex(self.caption)}}}",
            f"\\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
            r"\toprule",
            " & ".join(map(_latex, self.header)) + r" \\",
            r"\midrule",
            *(" & ".join(map(show, row)) + r" \\" for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def summary_table(
    evaluation: Evaluation, seconds_per_topic: Mapping[str, float] | None = None, alpha: float = 0.05
) -> ResultTable:
    """Every measure with its significance, and for the first measure the p-value and the topics won."""
    baseline, lead = evaluation.runs[0], evaluation.measures[0]
    compared = len(evaluation.runs) > 1
    header = ["system", *evaluation.measures]
    header += [f"p ({lead})", "win/tie/loss"] * compared + ["ms/topic"] * bool(seconds_per_topic)
    rows = []
    for run in evaluation.runs:
        row = [Cell(run), *(measure_cell(evaluation, run, measure, alpha) for measure in evaluation.measures)]
        if run != baseline:
            contrast = evaluation.contrasts[run][lead]
            p = f"{contrast.p:.4f}" if contrast.p >= 0.0001 else "<0.0001"
            row += [Cell(p), Cell(f"{contrast.wins}/{contrast.ties}/{contrast.losses}")]
        elif compared:
            row += [Cell(""), Cell("")]
        if seconds_per_topic:
            row.append(Cell(f"{seconds_per_topic[run] * 1000:.1f}" if run in seconds_per_topic else ""))
        rows.append(row)
    count = len(evaluation.topics)
    caption = f"{count} topic{'s' * (count != 1)}."
    if compared:
        caption += f" * differs from {baseline} at p < {alpha:g} ({evaluation.method})."
    return ResultTable(header, rows, caption)


def measure_cell(evaluation: Evaluation, run: str, measure: str, alpha: float = 0.05) -> Cell:
    best = _figure(measure, max(means[measure] for means in evaluation.means.values()))
    text = _figure(measure, evaluation.means[run][measure])
    significant = run in evaluation.contrasts and evaluation.contrasts[run][measure].p < alpha
    return Cell(text, len(evaluation.runs) > 1 and text == best, significant)


def per_topic_table(evaluation: Evaluation) -> ResultTable:
    compared = len(evaluation.runs) > 1
    columns = [
        (f"{run} {measure}" if compared else measure, measure, evaluation.values[row, column])
        for column, measure in enumerate(evaluation.measures)
        for row, run in enumerate(evaluation.runs)
    ]
    rows = [
        [Cell(topic), *(Cell(_figure(measure, values[place])) for _, measure, values in columns)]
        for place, topic in enumerate(evaluation.topics)
    ]
    return ResultTable(["topic", *(heading for heading, _, _ in columns)], rows)


def summary_records(
    evaluation: Evaluation, seconds_per_topic: Mapping[str, float] | None = None
) -> list[dict[str, object]]:
    """Every figure of the summary, unrounded and each in its own column."""
    records = []
    for run, means in evaluation.means.items():
        record: dict[str, object] = {"system": run, **means}
        for measure, contrast in evaluation.contrasts.get(run, {}).items():
            record |= {f"{measure} {key}": getattr(contrast, key) for key in ("p", "wins", "ties", "losses")}
        if seconds_per_topic and run in seconds_per_topic:
            record["ms/topic"] = seconds_per_topic[run] * 1000
        records.append(record)
    return records


def summary_json(evaluation: Evaluation, per_topic: bool = False) -> dict[str, object]:
    runs = []
    for row, (run, means) in enumerate(evaluation.means.items()):
        record: dict[str, object] = {"name": run, "measures": means, "unanswered": evaluation.unanswered[run]}
        if run in evaluation.contrasts:
            record["against_first"] = evaluation.contrasts[run]
        if per_topic:
            columns = zip(evaluation.topics, evaluation.values[row].T.tolist(), strict=True)
            record["per_topic"] = {id: dict(zip(means, values, strict=True)) for id, values in columns}
        runs.append(record)
    return {"topics": len(evaluation.topics), "test": evaluation.method, "runs": runs}


def to_csv(records: Sequence[Mapping[str, object]]) -> str:
    def as_text(value: object) -> object:
        # A spreadsheet would run a name such as "=cmd()" as a formula.
        return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value

    text = io.StringIO()
    columns = dict.fromkeys(key for record in sorted(records, key=len, reverse=True) for key in record)
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: as_text(value) for key, value in record.items()} for record in records)
    return text.getvalue()


def _figure(measure: str, value: float) -> str:
    return f"{value:.0f}" if is_count(measure) else f"{value:.4f}"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
