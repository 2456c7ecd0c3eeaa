"""Noting when each question about the future was first seen with its answer."""

from collections.abc import Sequence

from ownbench.records import Run, Task


def answer_times(tasks: Sequence[Task], earlier: Sequence[Run], now: float) -> dict[str, float | None] | None:
    """For `Run.forecasts`. Runs hand it on, so it holds even if `pending` is deleted from the task."""
    known = [run.forecasts for run in {run.suite.name: run for run in earlier}.values() if run.forecasts]
    times: dict[str, float | None] = {}
    for task in tasks:
        if not (known or task.forecast):
            continue
        seen = [each[task.question_key] for each in known if task.question_key in each]
        if seen or task.forecast:
            times[task.question_key] = None if task.pending else min(filter(None, seen), default=now)
    return times or None
