"""What a server asks of the store again and again: whether it has changed, and how a run is getting on."""

import contextlib
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ownbench import analysis
from ownbench.api.reading import stored_runs
from ownbench.errors import InputError
from ownbench.records import Run, SuiteInfo, digest
from ownbench.store import Store, open_store
from ownbench.store.runs import Stamp
from ownbench.suites import Project

_killed: set[str] = set()
"""Looking holds a run's claim for an instant, which could turn away one that is starting. So look once."""


class Pulse(NamedTuple):
    suite: str | None
    """Its name in the store, or `None` if it has not been run."""
    stamp: Stamp
    going: Sequence[Run] = ()
    edited: int = 0
    """When the suite's files last changed, which the report warns of."""


class Headway(NamedTuple):
    configs: Sequence[str]
    started: datetime
    done: int
    planned: int
    errors: int
    """Among those that are done."""
    may_stop_early: bool


class StoredSuite(NamedTuple):
    name: str
    runs: int
    configs: Sequence[str]
    last_run: datetime
    is_going: bool


def pulse(suite: str | None) -> Pulse:
    project = Project.find()
    with open_store(project.store) as store:
        stamp = store.runs.stamp()
        try:
            runs = stored_runs(project, store, suite)
        except InputError:
            return Pulse(None, stamp)
        return Pulse(runs[-1].suite.name, stamp, _going(store, runs), _edited(project, runs[-1].suite))


def require_suite(suite: str | None) -> None:
    """One that has not been run yet will do, so that its first run can be watched."""
    if suite is not None and not Path(suite).exists():
        project = Project.find()
        with open_store(project.store) as store:
            stored_runs(project, store, suite)


def headway(going: Sequence[Run]) -> list[Headway]:
    with open_store(Project.find().store) as store:
        return [_headway(store, run) for run in going]


def stored_suites() -> list[StoredSuite]:
    """The one last run comes first."""
    by_name: dict[str, list[Run]] = {}
    with open_store(Project.find().store) as store:
        for run in store.runs.graded():
            by_name.setdefault(run.suite.name, []).append(run)
        suites = [
            StoredSuite(
                name,
                len(runs),
                [entrant.config.name for entrant in analysis.latest_entrants(runs)],
                runs[-1].started,
                bool(_going(store, runs)),
            )
            for name, runs in by_name.items()
        ]
    return sorted(suites, key=lambda suite: suite.last_run, reverse=True)


def _going(store: Store, runs: Sequence[Run]) -> list[Run]:
    """A run with no ending was killed, unless its claim is held and no later run can be the holder."""
    going: list[Run] = []
    later: set[str] = set()
    for run in reversed(runs):
        claims = {entrant.fingerprint for entrant in run.entrants if run.attempts}
        if claims and not run.ending and run.id not in _killed and later.isdisjoint(claims):
            with store.claim(digest((run.suite.name, min(claims)))) as was_free:
                if was_free:
                    _killed.add(run.id)
                else:
                    going.insert(0, run)
        later |= claims
    return going


def _edited(project: Project, suite: SuiteInfo) -> int:
    latest = 0
    for name in (suite.name, *(suite.files or ())):
        with contextlib.suppress(OSError):
            latest = max(latest, (project.root / name).stat().st_ctime_ns)
    return latest


def _headway(store: Store, run: Run) -> Headway:
    done = planned = errors = 0
    for column in analysis.of_run(store, run, store.runs.suite(run)).columns:
        failures = column.failed.task[column.failed.finished >= run.started.timestamp()]
        made = np.minimum(column.made, column.planned)
        failed = np.minimum(np.bincount(failures, minlength=len(made)), column.planned - made)
        done += int(made.sum() + failed.sum())
        planned += int(column.planned.sum())
        errors += int(failed.sum())
    names = [entrant.config.name for entrant in run.entrants]
    return Headway(names, run.started, done, planned, errors, run.seed is not None)
