"""Which file to edit, which suite that belongs to, and how its columns are read."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ownbench.errors import InputError, suggestion
from ownbench.places import PathLike
from ownbench.records import Reading, SuiteInfo
from ownbench.suites import Project, harbor
from ownbench.suites.loading import tasks_so_far
from ownbench.suites.project import expanded

USUAL_FILE = "added.yaml"
_MOST_SUGGESTED = 20


class Destination(NamedTuple):
    file: Path
    suite: Path
    reading: Reading


def destination(
    project: Project, to: PathLike | None, known: Sequence[SuiteInfo], columns: Mapping[str, str] | None
) -> Destination:
    """A folder gets a file of its own, so that no other file's header changes what the task means."""
    path = expanded(os.fspath(to)).absolute() if to else project.default_suite
    file = path / USUAL_FILE if path.is_dir() or not (path.suffix or path.is_file()) else path
    if (file.parent / "task.toml").exists() and harbor.task_folders(file.parent):
        raise InputError(
            "is one Harbor task. Name the folder above it, or a task file.", project.name_of(path)
        )
    name = project.name_of(file)
    around = [project.root / info.name for info in known if name in (info.files or ())]
    folders = [project.default_suite, *(project.root / info.name for info in known)]
    around += [folder for folder in folders if folder.resolve() in file.resolve().parents]
    suite = next((each for each in around if each.exists()), path)
    return Destination(file, suite, _reading(project, suite, known, columns))


def holder_of(
    project: Project,
    task_id: str,
    named: PathLike | None,
    known: Sequence[SuiteInfo],
    columns: Mapping[str, str] | None,
) -> Destination:
    """With no suite named, it looks in the one last run, and then in evals/tasks."""
    last = [project.root / info.name for info in known[:1]]
    suites = [expanded(os.fspath(named)).absolute()] if named else [*last, project.default_suite]
    waiting: list[str] = []
    for suite in dict.fromkeys(suites):
        reading = _reading(project, suite, known, columns)
        for task in tasks_so_far(project, suite, reading):
            if task.id == task_id:
                return Destination(
                    project.root / (task.place.rpartition(":")[0] or task.place), suite, reading
                )
            waiting += [task.id] * task.pending
    hint = suggestion(task_id, waiting[:_MOST_SUGGESTED]) if waiting else "Name its suite with --suite."
    raise InputError(f'no task has the id "{task_id}". {hint}', project.name_of(suites[0]))


def _reading(
    project: Project, suite: Path, known: Sequence[SuiteInfo], columns: Mapping[str, str] | None
) -> Reading:
    """As in its last run."""
    last = next((info.reading for info in known if info.name == project.name_of(suite)), Reading())
    return replace(last, columns=dict(columns)) if columns else last
