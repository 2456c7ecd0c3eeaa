"""Choosing some of a suite's tasks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain, zip_longest
from typing import Any

from ownbench.errors import InputError, suggestion
from ownbench.records import Task, digest
from ownbench.suites.fields import split_tags
from ownbench.tabular import keyed_row
from ownbench.text import column_key
from ownbench.validation import Section, as_cell

SMOKE_TASKS = 5
_FIELDS = ("id", "category", "difficulty", "title", "points", "date", "origin")


def values_of(task: Task, field: str) -> tuple[str, ...]:
    """A field or a column as text. Only tags have several values."""
    if field in ("tag", "tags"):
        return task.tags
    if field == "grader":
        return (task.grading.kind,)
    if field == "status" and field not in (task.metadata or ()):  # a table's own column comes first
        return (task.status,)
    value = getattr(task, field) if field in _FIELDS else None
    value = (task.metadata or {}).get(field) if value is None else value
    text = f"{value:g}" if field == "points" else as_cell(value)
    return (text,) if text else ()


def require_field(tasks: Iterable[Task], written: str) -> str:
    field = column_key(written)
    derived = ("tag", "tags", "grader", "status")
    known = dict.fromkeys(chain(_FIELDS, derived, *(task.metadata or () for task in tasks)))
    if field not in known:
        raise InputError(f'no task has a field or column "{written}". {suggestion(field, known)}')
    return field


def matches(values: Iterable[str], wanted: Iterable[str]) -> bool:
    """Whatever the case, and with * and ? as wildcards."""
    patterns = [pattern.strip().casefold() for pattern in wanted]
    lowered = [value.casefold() for value in values]
    return any(value == pattern or fnmatchcase(value, pattern) for value in lowered for pattern in patterns)


def filtered_rows(
    rows: Iterable[Section], wanted: Mapping[str, tuple[str, ...]], place: str
) -> Iterator[Section]:
    """For a suite file's `filter`, which drops rows before they have to be valid tasks."""
    patterns = {column_key(column): values for column, values in wanted.items()}
    columns: dict[str, Any] = {}
    kept = 0
    for row in rows:
        metadata = row.get("metadata")
        cells = {**keyed_row(metadata, row.place), **row} if isinstance(metadata, Mapping) else row
        columns |= cells
        if all(matches(_items(column, cells.get(column)), values) for column, values in patterns.items()):
            kept += 1
            yield row
    for column in patterns:
        if columns and column not in columns:
            raise InputError(
                f'there is no column "{column}" to filter on. {suggestion(column, columns)}', place
            )
    if columns and not kept:
        raise InputError("the filter keeps no row. Check its values.", place)


def _items(column: str, cell: object) -> list[str]:
    if column == "tags" and isinstance(cell, str):
        return split_tags(cell)
    return [as_cell(item) for item in (cell if isinstance(cell, list) else [cell])]


def select(
    tasks: Sequence[Task], filters: Sequence[str] = (), limit: int | None = None, smoke: bool = False
) -> Sequence[Task]:
    """A filter is FIELD=A,B or FIELD!=A,B. The tasks keep the suite's order."""
    for written in filters:
        tasks = _filtered(tasks, written)
    return (_smoke(tasks) if smoke else tasks)[:limit]


def on_status(tasks: Sequence[Task], filters: Sequence[str]) -> list[str]:
    """Those of the filters that go by whether a task is private, pending, released or retired."""
    about = [each for each in filters if column_key(re.split("[!=]", each)[0]) == "status"]
    return [] if about and any("status" in (task.metadata or ()) for task in tasks) else about


def _filtered(tasks: Sequence[Task], written: str) -> list[Task]:
    place = f"--filter {written}"
    if not (parts := re.fullmatch(r"([^!=]+)(!?)=(.*)", written)):
        raise InputError("write a filter as FIELD=VALUE or FIELD!=VALUE.", place)
    try:
        field = require_field(tasks, parts[1])
    except InputError as error:
        raise error.at(place) from None
    wanted = [parts[3], *parts[3].split(",")]
    kept = [task for task in tasks if matches(values_of(task, field), wanted) != bool(parts[2])]
    if not kept:
        present = list(dict.fromkeys(value for task in tasks for value in values_of(task, field)))
        raise InputError(f"no task is left. {suggestion(parts[3], present[:20])}", place)
    return kept


def _smoke(tasks: Sequence[Task]) -> list[Task]:
    """One task from each category in turn, chosen by hash so that the order of the files does not matter."""
    categories: dict[str | None, list[str]] = {}
    for task in sorted(tasks, key=lambda task: digest(task.id)):
        categories.setdefault(task.category, []).append(task.id)
    in_turn = [each for each in chain(*zip_longest(*categories.values())) if each is not None]
    chosen = set(in_turn[:SMOKE_TASKS])
    return [task for task in tasks if task.id in chosen]
