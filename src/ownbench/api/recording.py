"""Handing in an attempt that was made by hand."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ownbench.analysis import TrialDetail, look_up
from ownbench.api.blocking import wait_for
from ownbench.api.options import SuiteLike, grade_order
from ownbench.api.running import carry_out_in
from ownbench.errors import InputError, suggestion
from ownbench.places import PathLike
from ownbench.records import ByHand, Config, Reading, Transcript
from ownbench.running import with_handed_in
from ownbench.store import open_store
from ownbench.suites import Configs, Project
from ownbench.tabular import read_diff
from ownbench.validation import build


def record(
    task: str,
    config: str,
    diff: PathLike,
    *,
    suite: SuiteLike | None = None,
    message: str = "",
    sandbox: str | None = None,
    judge: str | Mapping[str, Any] | None = None,
    progress: bool = True,
    **told: float | str | None,
) -> TrialDetail:
    """Grade a patch against a task's base commit, and log it as one more attempt of `config`.

    `told` is any of `minutes`, `interventions`, `cost_usd`, `quota` (a share), `hard_fail` and `notes`.
    """
    project = Project.find()
    by_hand = build(ByHand, told, "record", "")
    transcript = Transcript(output=message, diff=read_diff(Path(diff)), by_hand=by_hand)
    if suite is None and Path(task).is_file():
        suite = task
    order = grade_order(
        project, suite or _usual_suite(project), Reading(), False, sandbox=sandbox, judge=judge
    )
    tasks = {each.id: each for each in order.suite.tasks}
    found = next(iter(tasks.values())) if suite == task and len(tasks) == 1 else tasks.get(task)
    if found is None:
        raise InputError(f'there is no task "{task}". {suggestion(task, tasks)}', order.suite.info.name)
    # The name keeps apart tools that ownbench knows nothing else about.
    manual = Config(name=config, harness="manual", model=Configs(project).model_of(config), version=config)
    wait_for(carry_out_in(project, with_handed_in(order, found, manual, transcript), progress=progress))
    with open_store(project.store) as store:
        detail = look_up(store, store.trials.last_of(manual.fingerprint()))
    assert isinstance(detail, TrialDetail)
    return detail


def _usual_suite(project: Project) -> Path:
    with open_store(project.store) as store:
        ran = [run.suite.name for run in store.runs.all() if run.suite.files]
    return project.root / ran[-1] if ran and not project.default_suite.exists() else project.default_suite
