"""Which tasks were released or retired. Task files are not edited, so it serves every kind of suite."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from ownbench.records import Record, Suite, Task
from ownbench.suites.project import Project
from ownbench.suites.rotation_file import Entry, RotationFile
from ownbench.suites.traces import Finder, Trace
from ownbench.suites.versions import version_of
from ownbench.text import well_formed


class Release(Record, frozen=True, kw_only=True):
    date: str
    batch: str | None
    """Its folder, from the project root."""
    canary: str | None
    task_ids: tuple[str, ...]
    """As the suite now has them."""


class Rotation:
    """A project's record. The file is read when first needed, and again after each addition."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = RotationFile(project)
        self._entries: list[Entry] | None = None
        self._reasons: dict[tuple[str, str], str | None] = {}
        self.path = self._file.path

    def applied(self, suite: Suite) -> Suite:
        """With `released` and `retired` as they are today, whatever they were when it was stored."""
        if (entries := self._read()) is None:
            return suite
        finder = Finder(self._project, suite)
        released: dict[str, str | None] = {}
        for entry, tasks in _releases(finder, entries):
            for task in tasks:
                released[task.id] = min(filter(None, (entry.released, released.get(task.id))))
        retired: dict[str, str | None] = {}
        for entry, _, task in _retirements(finder, entries):
            retired[task.id], self._reasons[task.id, task.place] = entry.retired, entry.reason
        days = [(released.get(task.id), retired.get(task.id)) for task in suite.tasks]
        if days == [(task.released, task.retired) for task in suite.tasks]:
            return suite
        now = tuple(
            replace(task, released=day, retired=end)
            for task, (day, end) in zip(suite.tasks, days, strict=True)
        )
        return Suite(replace(suite.info, version=version_of(now)), now)

    def releases(self, suite: Suite) -> list[Release]:
        """Those that hold any of its tasks, oldest first."""
        found = [
            Release(
                date=entry.released,
                batch=entry.batch,
                canary=entry.canary,
                task_ids=tuple(dict.fromkeys(task.id for task in tasks)),
            )
            for entry, tasks in _releases(Finder(self._project, suite), self._read() or ())
            if entry.released
        ]
        return sorted(found, key=lambda release: release.date)

    def reason(self, task: Task) -> str | None:
        """Why a retired task was retired."""
        if not task.retired:
            return None
        if (task.id, task.place) in self._reasons:
            return self._reasons[task.id, task.place]
        that_day = [entry for entry in reversed(self._read() or ()) if entry.retired == task.retired]
        likeliest = max(
            ((entry, trace) for entry in that_day for trace in entry.tasks),
            key=lambda pair: pair[1].likeness(task),
            default=None,
        )
        return likeliest[0].reason if likeliest and any(likeliest[1].likeness(task)) else None

    def record_release(
        self, suite: Suite, tasks: Iterable[Task], *, day: date | str, batch: Path | str, canary: str
    ) -> None:
        """A `batch` that is text is kept as it is, and a path is named from the project root."""
        folder = well_formed(batch if isinstance(batch, str) else self._project.name_of(batch))
        entry = Entry(released=str(day), suite=suite.info.name, batch=folder, canary=canary, tasks=())
        self._record(entry, suite, tasks)

    def record_retirement(self, suite: Suite, tasks: Iterable[Task], *, day: date | str, reason: str) -> None:
        entry = Entry(retired=str(day), suite=suite.info.name, reason=well_formed(reason), tasks=())
        self._record(entry, suite, tasks)

    def record_restoration(
        self, suite: Suite, tasks: Iterable[Task], *, day: date | str, reason: str | None = None
    ) -> None:
        """Undoes their retirement, by naming them just as it did."""
        finder, ids = Finder(self._project, suite), {task.id for task in tasks}

        def entry(entries: Sequence[Entry]) -> Entry | None:
            traces = tuple(
                {trace: None for _, trace, task in _retirements(finder, entries) if task.id in ids}
            )
            made = Entry(restored=str(day), suite=suite.info.name, reason=reason, tasks=traces)
            return made if traces else None

        self._file.append(entry)
        self._entries = None

    def _record(self, entry: Entry, suite: Suite, tasks: Iterable[Task]) -> None:
        if traces := tuple(map(Finder(self._project, suite).trace, tasks)):
            self._file.append(lambda _: replace(entry, tasks=traces))
            self._entries = None

    def _read(self) -> list[Entry] | None:
        if self._entries is None:
            self._entries = self._file.read()
            self._reasons.clear()
        return self._entries


def _releases(finder: Finder, entries: Iterable[Entry]) -> list[tuple[Entry, list[Task]]]:
    """A published question is public in whichever suite it stands."""
    found = (
        (entry, [task for trace in entry.tasks for task in finder.find(trace, entry.suite, anywhere=True)])
        for entry in entries
        if entry.released
    )
    return [(entry, tasks) for entry, tasks in found if tasks]


def _retirements(finder: Finder, entries: Iterable[Entry]) -> list[tuple[Entry, Trace, Task]]:
    """Those that were not undone."""
    standing: dict[tuple[Trace, str], Entry] = {}
    for entry in entries:
        for trace in entry.tasks:
            key = trace, "" if trace.file else entry.suite
            if entry.retired:
                standing[key] = entry
            elif entry.restored:
                standing.pop(key, None)
    return [
        (entry, trace, task)
        for (trace, _), entry in standing.items()
        for task in finder.find(trace, entry.suite, anywhere=False)
    ]
