"""Reading stored results."""

import os
from collections.abc import Iterator
from pathlib import Path

from ownbench import analysis
from ownbench.analysis import Report, Results, RunDetail, TaskDetail, TrialDetail, TrialLine
from ownbench.records import Run, SuiteInfo, path_digest
from ownbench.store import Store, open_store
from ownbench.suites import Project, suite_files

SuiteName = str | os.PathLike[str] | None


def report(suite: SuiteName = None, *, by: str = "category", interval: str = "beta") -> Report:
    """The leaderboard of every configuration that has run on a suite, or on the suite last run."""
    project = Project.find()
    with open_store(project.store) as store:
        results = stored_results(project, store, suite)
    changed = "The suite has changed since these results. Catch up with: ownbench grade (or ownbench run)"
    warnings = [changed] if _has_changed(project, results.suite.info) else []
    return analysis.leaderboard(results, by=by, interval=interval, warnings=warnings)


def trials(suite: SuiteName = None) -> Iterator[TrialLine]:
    """The trials behind `report`, each with its reply and its grade."""
    project = Project.find()
    with open_store(project.store) as store:
        yield from analysis.trial_lines(store, stored_results(project, store, suite))


def show(wanted: str) -> RunDetail | TrialDetail | TaskDetail:
    """A run's manifest, a trial's transcript or a task's results. "last" is the last run."""
    with open_store(Project.find().store) as store:
        return analysis.look_up(store, wanted)


def runs() -> list[Run]:
    """Every run's manifest, oldest first."""
    with open_store(Project.find().store) as store:
        return store.runs.all()


def stored_results(project: Project, store: Store, suite: SuiteName) -> Results:
    name = None if suite is None else os.fspath(suite)
    known = {run.suite.name for run in store.runs.all()}
    if name is not None and (project.name_of(Path(name)) in known or name not in known):
        name = project.name_of(Path(name))
    its_runs = analysis.runs_of(store, name)
    return analysis.of_suite(store, its_runs, store.runs.suite(its_runs[-1]))


def _has_changed(project: Project, info: SuiteInfo) -> bool:
    """A suite whose files are not on this machine has nothing to be compared with."""
    path = project.root / info.name
    if info.files is None or not path.exists():
        return False
    now = {*info.files, *map(project.name_of, suite_files(path))}
    return any(
        not (project.root / name).exists() or path_digest(project.root / name) != info.files.get(name)
        for name in now
    )
