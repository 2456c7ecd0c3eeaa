"""A suite's version."""

from collections.abc import Iterable

from msgspec.structs import replace

from ownbench.records import Task, digest
from ownbench.validation import as_cell


def version_of(tasks: Iterable[Task]) -> str:
    return digest(sorted(map(_content, tasks)))[:12]


def _content(task: Task) -> str:
    """A table cannot tell 3 from "3", nor an empty cell from none, so the version does not either."""
    if task.metadata:
        cells = {name: cell for name, value in task.metadata.items() if (cell := as_cell(value))}
        task = replace(task, metadata=cells or None)
    return task.content_hash()
