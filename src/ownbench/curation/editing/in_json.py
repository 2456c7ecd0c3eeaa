"""Edits to JSON and JSONL."""

import json
import re
from bisect import bisect
from collections.abc import Mapping
from typing import Any

from ownbench.curation.editing.naming import name_for
from ownbench.curation.editing.source import Node, Source, with_member
from ownbench.curation.editing.task_nodes import has_header, listed_tasks, task_at

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]|[^\s,:{}\[\]]+')


def with_line(source: Source, fields: Mapping[str, Any], columns: Mapping[str, str]) -> Source:
    row = _named(fields, _values(source)[-1:], columns)
    return source.with_lines(len(source.text), f"{_dumped(source, row)}\n")


def with_task(source: Source, fields: Mapping[str, Any], columns: Mapping[str, str]) -> Source:
    if not (values := _values(source)):
        return source.with_lines(len(source.text), f"{_dumped(source, [_named(fields, [], columns)], 2)}\n")
    top = values[0]
    row = _named(fields, listed_tasks(top)[-1:], {} if has_header(top) else columns)
    holder = top
    if has_header(top):
        if "tasks" not in top.entries():
            return with_member(source, top, f'"tasks": [{_dumped(source, row)}]')
        holder = top.entries()["tasks"][1]
    if holder.kind == "list":
        return with_member(source, holder, _dumped(source, row, _indent(source, holder)))
    if holder.kind == "scalar":
        return source.spliced(holder.start, holder.end, _dumped(source, [row]))
    listed = source.spliced(holder.end, holder.end, f",\n{_dumped(source, row)}]")
    return listed.spliced(holder.start, holder.start, "[")


def with_answer(source: Source, line: int, nth: int, answer: Any, columns: Mapping[str, str]) -> Source:
    task = task_at(source, _values(source), line, nth)
    name = name_for("answer", entries := task.entries(), columns)
    if name in entries:
        return source.spliced(entries[name][1].start, entries[name][1].end, _dumped(source, answer))
    return with_member(source, task, _dumped(source, {name: answer})[1:-1])


def _values(source: Source) -> list[Node]:
    """The text has been read as JSON already, so it is well formed."""
    starts = source.line_starts()
    open_nodes = [Node("list", 0, 0, 0)]
    for token in _TOKEN.finditer(source.text):
        if token[0] in "}]":
            open_nodes.pop().end = token.end()
            continue
        node = Node("scalar", token.start(), token.end(), bisect(starts, token.start()))
        open_nodes[-1].children.append(node)
        if token[0] in "{[":
            node.kind, node.bracketed = "mapping" if token[0] == "{" else "list", True
            open_nodes.append(node)
        elif token[0].startswith('"'):
            node.text = json.loads(token[0])
    return open_nodes[0].children


def _named(fields: Mapping[str, Any], others: list[Node], columns: Mapping[str, str]) -> dict[str, Any]:
    present = [name for other in others for name in other.entries()]
    return {name_for(field, present, columns): value for field, value in fields.items()}


def _indent(source: Source, holder: Node) -> str | None:
    """That of the last task's keys, if they have a line each."""
    last = holder.children[-1] if holder.children else holder
    if not last.children or (key := last.children[0]).line == last.line:
        return None
    outer, inner = (source.text[source.line_start(each.start) : each.start] for each in (last, key))
    return inner.removeprefix(outer) if inner.isspace() else None


def _dumped(source: Source, value: Any, indent: int | str | None = None) -> str:
    return json.dumps(value, ensure_ascii=source.codec == "cp1252", indent=indent)
