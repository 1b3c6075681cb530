"""Topic files, told apart by their content: TREC's markup, JSON, or rows of id and query."""

import csv
import html
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from feedstill.formats.rows import filled, name_columns, split_cells
from feedstill.formats.text import read_text
from feedstill.model.run import TOPIC_FIELDS, Topic
from feedstill.support.errors import InputError, PathArg

type Found = Iterator[tuple[int | None, dict[str, str]]]
"""Each topic's line, and its `topic` (the id), `title`, `description` and `narrative`."""

_COLUMNS = ("topic", *TOPIC_FIELDS)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)(\s[^<>]*+|/)?>")
_OPENING = re.compile(r"<(top|topic|query|doc)(?:\s[^<>]*+)?>", re.IGNORECASE)
_ID_ATTRIBUTE = re.compile(r"""\b(?:number|num|id)\s*+=\s*+["']?([^"'\s>]+)""", re.IGNORECASE)
_ELEMENTS = {
    "topic": ("num", "number", "id", "docno", "identifier"),
    "title": ("title", "query", "text", "en-title"),
    "description": ("desc", "description", "question", "en-desc"),
    "narrative": ("narr", "narrative", "en-narr"),
}
_LABEL = re.compile(r"(?:number|topic|title|description|narrative) ?:", re.IGNORECASE)
_NUMBERED_LINE = re.compile(r"\s*+([A-Za-z_-]{0,8}\d[\w-]*+(?:\.\d+)*+)(?:\s*+[:.)]\s*+|\s++)(.*)")
_ROWS_ABOVE = 5


def read_topics(path: PathArg) -> list[Topic]:
    """TREC or CACM markup, JSON or JSON lines, rows of id and query, or just one query on each line."""
    text = read_text(path)
    if opening := _OPENING.search(text) if re.search(r"^[ \t]*+<", text, re.MULTILINE) else None:
        found = _from_markup(text, opening[1].lower())
    elif re.match(r'\s*+(?:\[\s*+)?\{\s*+"', text):
        found = _from_json(text, path)
    elif text.lstrip().startswith("<"):
        raise InputError(path, "this markup holds no <top> or <topic> element; is it a topic file?")
    else:
        found = _from_rows(text, path)

    topics: dict[str, Topic] = {}
    for line, fields in found:
        id, *parts = (" ".join(fields.get(name, "").split()) for name in _COLUMNS)
        if not id:
            raise InputError(path, 'this topic has no id; give it one, such as <num> 1 or "id": 1', line)
        if id in topics:
            raise InputError(path, f"a second topic has the id {id}; give each topic its own", line)
        topics[id] = Topic(id, *parts)
    if not any(topic.text(TOPIC_FIELDS) for topic in topics.values()):
        raise InputError(path, "no topics found; write an id, a tab and a query on each line")
    return list(topics.values())


def _from_markup(text: str, container: str) -> Found:
    """A field runs to the next tag, since TREC's files close theirs only now and then."""
    text = _without_comments(text)
    tags = list(_TAG.finditer(text))
    elements: dict[str, str] | None = None
    line, counted, field = 1, 0, ""
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=True):
        closing, name, content = bool(tag[1]), tag[2].lower(), text[tag.end() : end]
        if name == container:
            if elements is not None:
                yield line, _fields(elements)
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
            attribute = _ID_ATTRIBUTE.search(tag[3] or "")
            elements = None if closing else {"id": attribute[1]} if attribute else {}
            field = ""
        elif name not in ("b", "i", "em", "strong", "br", "p"):
            field = "" if closing else name
        if elements is not None:
            elements[field] = f"{elements.get(field, '')} {content}"
    if elements is not None:
        yield line, _fields(elements)


def _without_comments(text: str) -> str:
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    return re.sub(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", lambda data: html.escape(data[1]), text, flags=re.DOTALL)


def _fields(elements: dict[str, str]) -> dict[str, str]:
    fields = {}
    for column, names in _ELEMENTS.items():
        # CACM's queries stand in no element at all.
        loose = elements.get("", "") if column == "title" else ""
        content = next((elements[name] for name in names if elements.get(name, "").strip()), loose).strip()
        if label := _LABEL.match(content):
            content = content[label.end() :]
        fields[column] = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), content)
    return fields


def _from_json(text: str, path: PathArg) -> Found:
    for line, value in _json_values(text, path):
        if isinstance(value, dict) and "topic" not in name_columns(list(value), _COLUMNS):
            value = _unwrap(value)
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(path, 'expected an object such as {"id": "1", "title": "chess"}', line)
            fields = dict(zip(name_columns(list(record), _COLUMNS), record.values(), strict=True))
            fields = {name: content for name, content in fields.items() if name and content is not None}
            for name, content in fields.items():
                if not isinstance(content, str) or re.search("[\ud800-\udfff]", content):
                    raise InputError(path, f"the {'id' if name == 'topic' else name} is not valid text", line)
            yield line, fields


def _json_values(text: str, path: PathArg) -> Iterator[tuple[int | None, object]]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    start, line, counted = re.compile(r"\S"), 1, 0
    position = 0
    while found := start.search(text, position):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, position = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(path, f"this is not valid JSON: {error.msg}", error.lineno) from None
        except RecursionError:
            raise InputError(path, "this JSON is nested too deeply", line) from None
        yield None if isinstance(value, list) else line, value


def _unwrap(value: dict[str, object]) -> object:
    """Reads {"topics": [...]}, {"1": {"title": "chess"}} and {"1": "chess"} as lists of topics."""
    if lists := [each for each in value.values() if isinstance(each, list)]:
        return lists[0]
    if set(name_columns(list(value), _COLUMNS)) != {""}:
        return value
    return [(each if isinstance(each, dict) else {"title": each}) | {"id": id} for id, each in value.items()]


def _from_rows(text: str, path: PathArg) -> Found:
    lines = text.split("\n")
    rows = list(filled(lines))
    for number, line in rows[:_ROWS_ABOVE]:
        for separator in "\t;,|":
            names = name_columns(split_cells(line, separator), _COLUMNS)
            if "topic" in names and len(set(names) - {""}) > 1:
                return _under_header(lines[number:], number, separator, names, path)
    for separator in "\t;,|":
        if body := _rows_with_ids(rows, separator):
            return _id_then_query(body, separator, path)
    return _one_query_a_line(rows, path)


def _under_header(lines: list[str], above: int, separator: str, names: list[str], path: PathArg) -> Found:
    """Here a quoted cell may hold several lines, as a spreadsheet's narrative does."""
    # Programs that write tabs seldom quote, so a quote within a cell's text is no markup.
    literal = separator == "\t" and re.search(r'(?:^|\t)"[^"\t]*+"[^"\t\n]', "\n".join(lines), re.MULTILINE)
    reader = csv.reader(
        io.StringIO("\n".join(lines)),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )
    try:
        for cells in reader:
            if not any(filled([separator.join(cells)])):
                continue
            line = above + reader.line_num
            if len(cells) < 2 or any(map(str.strip, cells[len(names) :])):
                problem = f"expected {len(names)} columns; put quotes round text that holds {separator!r}"
                raise InputError(path, problem, line)
            yield line, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise InputError(path, f"check the quotes in this row ({error})", above + reader.line_num) from None


def _rows_with_ids(rows: Sequence[tuple[int, str]], separator: str) -> Sequence[tuple[int, str]]:
    """The rows below any title and header, if most start with an id and this separator."""
    firsts = [cells[0] if len(cells := split_cells(line, separator)) > 1 else "" for _, line in rows]
    numbered = [any(map(str.isdigit, first)) and " " not in first for first in firsts]
    if separator == "\t" and 2 * sum(numbered) < len(rows):
        numbered = list(map(bool, firsts))
    elif not any(numbered) and all(first and " " not in first for first in firsts):
        return rows
    if not any(numbered) or 2 * sum(numbered) < len(rows) - min(numbered.index(True), _ROWS_ABOVE):
        return ()
    # A row that starts with a number is never a title.
    above = islice(enumerate(rows), min(numbered.index(True), _ROWS_ABOVE))
    start = next((place for place, (_, line) in above if line.lstrip()[0].isdigit()), None)
    return rows[min(numbered.index(True), _ROWS_ABOVE) if start is None else start :]


def _id_then_query(rows: Sequence[tuple[int, str]], separator: str, path: PathArg) -> Found:
    for number, line in rows:
        id, *parts = split_cells(line, separator) or [""]
        if separator not in line and " " in id:
            raise InputError(path, f"expected an id, {separator!r} and a query, as in the other rows", number)
        # Without a header, only a tab is sure to start another field.
        parts = parts if separator == "\t" else [f"{separator} ".join(parts)]
        yield number, dict(zip(_COLUMNS, [id, *parts], strict=False))


def _one_query_a_line(rows: Sequence[tuple[int, str]], path: PathArg) -> Found:
    """Lines such as `12 chess` or `12:chess`, or else bare queries, which are numbered from 1."""
    matches = [_NUMBERED_LINE.fullmatch(line) for _, line in rows]
    first = next((place for place, match in enumerate(matches) if match), len(rows))
    if 2 * sum(map(bool, matches)) <= len(rows):
        for id, (number, line) in enumerate(rows, 1):
            yield number, {"topic": str(id), "title": line}
        return
    for (number, _), match in zip(rows[first:], matches[first:], strict=True):
        if not match:
            raise InputError(path, "this line has no id, though most have; write id, tab, query", number)
        yield number, {"topic": match[1], "title": match[2]}
