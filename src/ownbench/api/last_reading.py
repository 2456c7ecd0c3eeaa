"""How a suite was read when it last ran, so that a command which changes it sees the same tasks."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ownbench.api.reading import SuiteName, stored_runs
from ownbench.errors import InputError
from ownbench.records import Reading, Run
from ownbench.store import Store
from ownbench.suites import Project
from ownbench.suites.project import expanded, is_there
from ownbench.validation import as_data


def last_run(project: Project, store: Store, named: SuiteName) -> Run | None:
    """Of that suite, or of any. A name that is neither a file nor in the store is refused."""
    try:
        return stored_runs(project, store, named)[-1]
    except InputError:
        if named is not None and store.runs.graded() and not is_there(expanded(Path(named))):
            raise
        return None


def reading_after(
    last: Run | None,
    columns: Mapping[str, str] | None = None,
    template: str | None = None,
    grader: str | Mapping[str, Any] | None = None,
) -> Reading:
    """That of the run, but for what is given."""
    given = {"columns": as_data(columns), "template": template, "grader": as_data(grader)}
    return replace(last.suite.reading if last else Reading(), **{key: v for key, v in given.items() if v})
