"""Where the tasks stand in a YAML or JSON document."""

from collections.abc import Sequence

from ownbench.curation.editing.source import Node, Source
from ownbench.errors import InputError


def has_header(document: Node) -> bool:
    return not document.entries().keys().isdisjoint(("tasks", "from", "task_per"))


def listed_tasks(document: Node) -> list[Node]:
    holder = document
    if has_header(document):
        holder = document.entries().get("tasks", (document, Node("scalar", 0, 0, 0)))[1]
    return [
        each for each in (holder.children if holder.kind == "list" else [holder]) if each.kind == "mapping"
    ]


def task_at(source: Source, documents: Sequence[Node], line: int, nth: int) -> Node:
    """`nth` counts from 0, among the tasks that start on that line."""
    found = [task for document in documents for task in listed_tasks(document) if task.line == line]
    if nth >= len(found):
        raise InputError(
            "this task is not written out here. Fill in its answer by hand.", f"{source.name}:{line}"
        )
    return found[nth]
