"""Knowing a task again after it was moved, renamed or edited, without keeping any of its text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from ownbench.records import Record, Suite, Task, digest
from ownbench.suites.project import Project, is_there

UNNAMED = "tasks"
"""The name that all suites made in Python share, unless they are given one."""
_HASH_LENGTH = 16
_SHEET_AND_LINE = re.compile(r"(?:\[[^][]*\])?:\d+$")


class Trace(Record, frozen=True):
    id: str
    file: str | None = None
    """From the project root. Imported tasks and those made in Python have none."""
    asks: str | None = None
    """A hash of what is asked. An import may not say what that was."""
    untemplated: str | None = None
    """The same without the suite's template, if there was one."""

    def likeness(self, task: Task) -> tuple[bool, bool]:
        """For a task that is known without its suite: whether it asks the same, and has the same id."""
        asks = _asks(task, task.prompt)
        return bool(asks) and self.asks in (asks, _with_id(asks, task.id)), self.id == task.id


class Finder:
    """Makes the traces of a suite's tasks, and finds the task that an old trace belongs to."""

    def __init__(self, project: Project, suite: Suite) -> None:
        self._project = project
        self._info = suite.info
        self._by_id = {task.id: task for task in suite.tasks}
        self._asks = {task.id: _asks(task, task.prompt) for task in suite.tasks}
        self._by_asks: dict[str | None, list[Task]] = defaultdict(list)
        self._by_own: dict[tuple[str | None, str | None], list[Task]] = defaultdict(list)
        """By file, and by what they ask without the suite's template."""
        for task in suite.tasks:
            self._by_asks[self._asks[task.id]].append(task)
            own = _asks(task, task.own_prompt) if task.templating else self._asks[task.id]
            self._by_own[self._file(task), own].append(task)

    def trace(self, task: Task) -> Trace:
        """Where several tasks ask the same, as when a template fills in the rest, the id is in the hash."""
        file, asks, own = self._file(task), _asks(task, task.prompt), _asks(task, task.own_prompt)
        has_twin = asks and len(self._by_asks[asks]) > 1
        untemplated = own if own != asks and len(self._by_own[file, own]) == 1 else None
        return Trace(task.id, file, _with_id(asks, task.id) if has_twin else asks, untemplated)

    def find(self, trace: Trace, suite: str, *, anywhere: bool) -> Sequence[Task]:
        """What is asked comes before the id, since ids get renumbered.

        `suite` is where the trace was made. With `anywhere`, a copy in an unrelated suite is found too.
        """
        namesake = self._by_id.get(trace.id)
        if trace.asks is None:
            alike = []
        elif namesake and trace.asks in (asks := self._asks[trace.id], _with_id(asks, trace.id)):
            alike = self._by_asks[asks] if anywhere and trace.asks == asks else [namesake]
        else:
            alike = self._by_asks.get(trace.asks, [])
        if alike:
            return [task for task in alike if anywhere or self._may_have_moved(trace, suite, task)]
        own = trace.untemplated or trace.asks
        if trace.file and own and len(rewrapped := self._by_own.get((trace.file, own), [])) == 1:
            return rewrapped
        return [namesake] if namesake and self._is_at_home(trace, suite, namesake) else []

    def _file(self, task: Task) -> str | None:
        return _SHEET_AND_LINE.sub("", task.place) if self._info.files and task.place else None

    def _is_at_home(self, trace: Trace, suite: str, task: Task) -> bool:
        if trace.file:
            return trace.file == self._file(task)
        return suite == self._info.name and (suite != UNNAMED or trace.asks is None or task.is_imported)

    def _may_have_moved(self, trace: Trace, suite: str, task: Task) -> bool:
        """As opposed to being a copy, in another suite, of a task that is still where it was."""
        file = self._file(task)
        if suite == self._info.name:
            return True
        if not (trace.file and file):
            return False
        return (
            trace.file == file
            or trace.file in (self._info.files or ())
            or PurePosixPath(file).is_relative_to(suite)
            or not is_there(self._project.root / trace.file)
        )


def _asks(task: Task, prompt: str) -> str | None:
    """Without the answer, the labels and the spacing, all of which get mended."""
    if not prompt:
        return None
    texts = (task.system or "", *(turn.content for turn in task.history), prompt, *task.choices)
    start = [task.workspace.tree if task.workspace else "", *sorted(file.content for file in task.files)]
    return digest(([text.split() for text in texts], start))[:_HASH_LENGTH]


def _with_id(asks: str | None, task_id: str) -> str:
    return digest((asks, task_id))[:_HASH_LENGTH]
