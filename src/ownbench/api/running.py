"""Asking and grading."""

import contextlib
from typing import Unpack

from ownbench.analysis import Report, runs_of
from ownbench.api.blocking import wait_for
from ownbench.api.options import (
    ConfigsLike,
    GradeOptions,
    RunOptions,
    SuiteLike,
    grade_order,
    run_order,
    suite_name,
)
from ownbench.errors import InputError
from ownbench.running import Estimate, Order, carry_out
from ownbench.running import estimate as estimate_order
from ownbench.store import open_store
from ownbench.suites import Project
from ownbench.terminal.progress import ProgressBar, Silent


def run(suite: SuiteLike | None = None, configs: ConfigsLike = (), **options: Unpack[RunOptions]) -> Report:
    """Run configurations on a suite, paying only for trials that are not stored yet.

    With no suite it is `evals/tasks`, and with no configurations all those in ownbench.yaml.
    """
    return wait_for(run_async(suite, configs, **options))


async def run_async(
    suite: SuiteLike | None = None, configs: ConfigsLike = (), **options: Unpack[RunOptions]
) -> Report:
    """`run`, on the caller's event loop."""
    project = Project.find()
    return await _carry_out(project, run_order(project, suite, configs, **options), options)


def estimate(
    suite: SuiteLike | None = None, configs: ConfigsLike = (), **options: Unpack[RunOptions]
) -> Estimate:
    """What `run` would do and cost. Nothing is sent or stored, and no key is needed."""
    project = Project.find()
    order = run_order(project, suite, configs, **options)
    with open_store(project.store) as store:
        return estimate_order(store, order)


def grade(
    suite: SuiteLike | None = None, *, rejudge: bool = False, **options: Unpack[GradeOptions]
) -> Report:
    """Grade stored trials against the suite as it now stands. The models under test are asked nothing.

    A judge is paid only for trials that it has not graded this way before, unless `rejudge` is set.
    """
    project = Project.find()
    with open_store(project.store) as store:
        name = options.get("name") if suite is None else suite_name(project, suite, options.get("name"))
        last = runs_of(store, name)[-1].suite
    if suite is None and last.files is None:
        raise InputError(
            "these tasks came from Python. Pass them again, as in ownbench.grade(tasks).", last.name
        )
    order = grade_order(
        project, project.root / last.name if suite is None else suite, last.reading, rejudge, **options
    )
    return wait_for(_carry_out(project, order, options))


async def _carry_out(project: Project, order: Order, options: GradeOptions) -> Report:
    watcher = ProgressBar() if options.get("progress", True) else Silent()
    with contextlib.closing(watcher), open_store(project.store, create=True) as store:
        return await carry_out(store, order, watcher)
