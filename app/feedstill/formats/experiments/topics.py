"""Topic files, told apart by their content: TREC's markup, JSON, or rows of id and query."""

import html
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from feedstill.formats.experiments.objects import cell_text, columns_of, is_frame
from feedstill.formats.experiments.topic_rows import COLUMNS, HEADINGS, Found, topics_in_rows
from feedstill.formats.rows import name_columns
from feedstill.formats.text import MAX_LIST_BYTES, read_text
from feedstill.model.run import TOPIC_FIELDS, Topic
from feedstill.support import lazy_pandas as pd
from feedstill.support.errors import InputError, PathArg

type TopicsArg = PathArg | Mapping[Any, Any] | pd.DataFrame | Iterable[Any]
"""Topics, their file, id to query, a frame, records such as ir_datasets' queries, or just queries."""

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)(\s[^<>]*+|/)?>")
_OPENING = re.compile(r"<(top|topic|query|doc)(?:\s[^<>]*+)?>", re.IGNORECASE)
_ID_ATTRIBUTE = re.compile(r"""\b(?:number|num|id)\s*+=\s*+["']?([^"'\s>]+)""", re.IGNORECASE)
_ELEMENTS = {
    "topic": ("num", "number", "qid", "id", "docno", "identifier"),
    "title": ("title", "query", "text", "content", "en-title"),
    "description": ("desc", "description", "question", "en-desc"),
    "narrative": ("narr", "narrative", "en-narr"),
}
_LABEL = re.compile(r"(?:number|topic|title|description|narrative) ?:", re.IGNORECASE)


def read_topics(path: PathArg) -> list[Topic]:
    """TREC or CACM markup, JSON or JSON lines, rows of id and query, or just one query on each line."""
    text = read_text(path, MAX_LIST_BYTES)
    markup = _without_comments(text) if re.search(r"(?m)^[ \t]*+<", text) else ""
    if opening := _OPENING.search(markup):
        found = _from_markup(markup, opening[1].lower())
    elif re.search(r'(?m)^[ \t]*+(?:\[\s*+)?\{\s*+["\']', text[:10_000]):
        found = _from_json(re.sub(r"(?m)^[ \t]*+(?://|#|```).*", "", text), path)
    elif text.lstrip().startswith("<"):
        raise InputError(path, "this markup holds no <top> or <topic> element; is it a topic file?")
    else:
        found = topics_in_rows(text, path)
    topics = _checked(found, path)
    if not any(topic.text(TOPIC_FIELDS) for topic in topics):
        raise InputError(path, "no topics found; write an id, a tab and a query on each line")
    return topics


def as_topics(topics: TopicsArg) -> list[Topic]:
    """Topics in any form, checked as a file's are."""
    if isinstance(topics, str | os.PathLike):
        return read_topics(topics)
    source = "the topics"
    if isinstance(topics, Mapping):
        topics = [_with_id(id, each) for id, each in topics.items()]
    elif isinstance(topics, Iterable) and not is_frame(topics):
        topics = list(topics)
        if all(isinstance(each, str) for each in topics):
            topics = [_with_id(id, query) for id, query in enumerate(topics, 1)]
        topics = [_with_id(each.id, each) if isinstance(each, Topic) else each for each in topics]
    if not (columns := columns_of(topics, source)):
        return []
    names = name_columns(columns, HEADINGS)
    if "topic" not in names or set(names).isdisjoint(TOPIC_FIELDS):
        raise InputError(source, f"expected columns such as qid and query, but found {', '.join(columns)}")
    rows = zip(*columns.values(), strict=True)
    return _checked(((None, dict(zip(names, map(cell_text, row), strict=True))) for row in rows), source)


def _with_id(id: object, topic: object) -> dict[str, object]:
    if isinstance(topic, Topic):
        topic = dict(zip(COLUMNS, vars(topic).values(), strict=True))
    return {**(topic if isinstance(topic, Mapping) else {"title": topic}), "topic_id": id}


def _checked(found: Found, path: PathArg) -> list[Topic]:
    topics: dict[str, Topic] = {}
    for line, fields in found:
        id, *parts = (" ".join(fields.get(name, "").split()) for name in COLUMNS)
        if not id:
            raise InputError(path, 'this topic has no id; give it one, such as <num> 1 or "id": 1', line)
        if fields.keys().isdisjoint(TOPIC_FIELDS):
            raise InputError(path, "this topic has no title, query or description", line)
        if id in topics:
            raise InputError(path, f"a second topic has the id {id}; give each topic its own", line)
        topics[id] = Topic(id, *parts)
    return list(topics.values())


def _from_markup(text: str, container: str) -> Found:
    """A field runs to the next tag, since TREC's files close theirs only now and then."""
    tags = list(_TAG.finditer(text))
    elements: dict[str, list[str]] | None = None
    line, counted, field = 1, 0, ""
    for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(text)], strict=True):
        closing, name, content = bool(tag[1]), tag[2].lower(), text[tag.end() : end]
        if name == container:
            if elements is not None:
                yield line, _fields(elements)
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
            attribute = _ID_ATTRIBUTE.search(tag[3] or "")
            elements = None if closing else {"id": [attribute[1]]} if attribute else {}
            field = ""
        elif name not in ("b", "i", "em", "strong", "br", "p"):
            field = "" if closing else name
        if elements is not None:
            elements.setdefault(field, []).append(content)
    if elements is not None:
        yield line, _fields(elements)


def _without_comments(text: str) -> str:
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    return re.sub(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", lambda data: html.escape(data[1]), text, flags=re.DOTALL)


def _fields(pieces: dict[str, list[str]]) -> dict[str, str]:
    elements = {name: " ".join(texts) for name, texts in pieces.items()}
    fields = {}
    for column, names in _ELEMENTS.items():
        # CACM's queries stand in no element at all.
        loose = elements.get("", "") if column == "title" else ""
        content = next((elements[name] for name in names if elements.get(name, "").strip()), loose).strip()
        if label := _LABEL.match(content):
            content = content[label.end() :]
        fields[column] = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), content)
    # The Microblog track's qrels, and so its runs, call MB001 just 1.
    fields["topic"] = re.sub(r"^\s*MB0*(?=\d+$)", "", fields["topic"])
    return fields


def _from_json(text: str, path: PathArg) -> Found:
    for line, value in _json_values(text, path):
        if isinstance(value, dict) and "topic" not in name_columns(value, HEADINGS):
            value = _unwrap(value)
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(path, 'expected an object such as {"id": "1", "title": "chess"}', line)
            fields = dict(zip(name_columns(record, HEADINGS), record.values(), strict=True))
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
    if set(name_columns(value, HEADINGS)) != {""}:
        return value
    return [_with_id(id, each) for id, each in value.items()]
