"""Tasks whose result varies, and whether the grader or the model is the cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from ownbench.curation.health.actions import Commands
from ownbench.curation.health.findings import Finding, Unchecked
from ownbench.curation.health.panel import Panel
from ownbench.records import Task
from ownbench.store import Store
from ownbench.store.searching import Work

_STEADY = ("abstain", "choice", "contains", "exact", "json", "number", "regex", "table")
"""Graders that are a function of the work alone."""

_Scores = list[tuple[str, float]]


def unsteady(panel: Panel, store: Store, commands: Commands) -> Iterator[Finding | Unchecked]:
    repeated = panel.attempts > 1
    mixed = (panel.passes > 0) & (panel.passes < panel.attempts)
    if not repeated.any():
        reason = "No task was tried twice by one configuration, so flaky ones cannot show. Use: --attempts 3"
        yield Unchecked(kinds=["flaky"], reason=reason)
    is_steady = [task.grading.kind in _STEADY for task in panel.tasks]
    regraded = {} if all(is_steady) else store.trials.regraded()
    for at, task in enumerate(panel.tasks):
        if not is_steady[at] and (scores := _same_work_apart(panel, store, at, regraded)):
            yield _unsteady_grader(task, scores, commands)
        elif mixed[:, at].any():
            varying, asked = (
                {panel.model_names[c] for c in np.flatnonzero(x[:, at])} for x in (mixed, repeated)
            )
            # One model near the edge of its ability is no fault of the task's.
            if 2 * len(varying) > len(asked):
                yield _flaky(panel, at, commands)


def _same_work_apart(
    panel: Panel, store: Store, at: int, regraded: dict[tuple[str, str], list[float]]
) -> _Scores:
    """Trials with the same work, of which one passed and one failed."""
    task, key = panel.tasks[at], panel.grade_keys[at]
    trials = [each for each in panel.graded(at) if not each.hard_fail]
    scores = {each.trial: regraded.get((each.trial, key), [each.score]) for each in trials}
    if len({task.passes(score) for given in scores.values() for score in given}) < 2:
        return []
    alike: dict[Hashable, _Scores] = defaultdict(list)
    for trial, work in store.trials.work(dict.fromkeys(scores, key)).items():
        alike[_graded_part(task, work) or trial] += [(trial, score) for score in scores[trial]]
    return next((same for same in alike.values() if len({task.passes(score) for _, score in same}) > 1), [])


def _graded_part(task: Task, work: Work) -> Hashable:
    """`None` where the store does not hold all that was graded, as with another tool's results."""
    if task.is_imported:
        return None
    if task.grading.kind in ("tests", "written-tests"):
        return work.diff
    return work.reply.strip(), work.diff, work.rest if task.workspace else None


def _unsteady_grader(task: Task, scores: _Scores, commands: Commands) -> Finding:
    passed = [trial for trial, score in scores if task.passes(score)]
    failed = [trial for trial, score in scores if not task.passes(score)]
    is_judge = task.grading.kind.startswith("judge")
    cause = "judge" if is_judge else "tests" if task.workspace else "grader"
    return Finding(
        kind="unsteady_grader",
        task=task.id,
        place=task.place or None,
        summary=f"The {cause} passed the same {'change' if task.workspace else 'reply'} "
        f"in {len(passed)} of {len(scores)} gradings.",
        evidence={"cause": cause, "passed": passed, "failed": failed},
        action=f"{'Give the judge sharper criteria' if is_judge else f'Make the {cause} steady'}, "
        "then grade again.",
        commands=commands.show(passed[0]) + commands.show(failed[0]) + commands.grade(),
    )


def _flaky(panel: Panel, at: int, commands: Commands) -> Finding:
    task, is_steady = panel.tasks[at], panel.tasks[at].grading.kind in _STEADY
    check = [] if is_steady else commands.check(task)
    tallies = {
        panel.configs[config]: {"passed": int(panel.passes[config, at]), "attempts": int(attempts)}
        for config, attempts in enumerate(panel.attempts[:, at])
        if attempts > 1
    }
    shown = [f"{name} {each['passed']}/{each['attempts']}" for name, each in tallies.items()]
    if is_steady:
        cause = "The replies vary, not the grader."
        action = "See whether the prompt can be read in two ways. If not, keep it and use several attempts."
    else:
        cause = "The models or the grader may be the cause."
        action = f"Read the trials that failed{', and grade the known solution again' if check else ''}."
    return Finding(
        kind="flaky",
        task=task.id,
        place=task.place or None,
        summary=f"Passes: {', '.join(shown[:4])}{', …' if shown[4:] else '.'} {cause}",
        evidence={"cause": "model" if is_steady else None, "configs": tallies},
        action=action,
        commands=commands.replies(panel, at) + check,
    )
