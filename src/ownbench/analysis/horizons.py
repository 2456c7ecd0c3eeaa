"""How long a task, in a person's time, each configuration can do."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ownbench import stats
from ownbench.analysis.formats import UNKNOWN, listed, work_time
from ownbench.analysis.parts import Table
from ownbench.analysis.report import Horizon, Horizons, Standing
from ownbench.analysis.results import Column
from ownbench.stats import Floats

_FEW_TASKS = 30


def time_horizons(column: Column) -> Horizons:
    """From the scored tasks whose `human_minutes` is over 0."""
    scores = column.scores.at(column.tasks.minutes[column.scores.tasks] > 0)
    minutes, rates = column.tasks.minutes[scores.tasks], scores.passes / scores.attempts
    lengths = (float(minutes.min()), float(minutes.max())) if len(minutes) else None
    found = Horizons(tasks=len(minutes), task_minutes=lengths, refusal=_refusal(minutes, rates))
    if found.refusal:
        return found
    p50, p80 = (
        Horizon(
            minutes=each.minutes,
            interval=(each.low, each.high),
            extrapolated=each.minutes is None or not minutes.min() <= each.minutes <= minutes.max(),
        )
        for each in stats.time_horizons(minutes, rates, (0.5, 0.8))
    )
    return replace(found, p50=p50, p80=p80)


def _refusal(minutes: Floats, rates: Floats) -> str | None:
    if not len(minutes):
        return "no scored task has human_minutes, the time that the task takes a person"
    if not rates.any():
        return "there are no passes on tasks with human_minutes. Add shorter tasks"
    if (rates == 1).all():
        return "there are no failures on tasks with human_minutes. Add longer tasks"
    if not np.ptp(minutes):
        return f"every task takes {work_time(minutes[0])}. Add tasks of other lengths"
    if not stats.success_curve(minutes, rates).falls:
        return "success does not fall as tasks get longer"
    return None


def horizon_table(standings: Sequence[Standing]) -> Table:
    rows = []
    refused: dict[str, list[str]] = {}
    for each in standings:
        if not (found := each.horizon):
            continue
        lengths = " to ".join(map(work_time, found.task_minutes)) if found.task_minutes else UNKNOWN
        rows.append([each.name, *_cells(found.p50), *_cells(found.p80), f"{found.tasks:,}", lengths])
        if found.refusal:
            refused.setdefault(found.refusal, []).append(each.name)
    remarks = [f"No horizon for {listed(names, len(names))}: {why}." for why, names in refused.items()]
    if any(each.horizon and each.horizon.p50 and each.horizon.tasks < _FEW_TASKS for each in standings):
        remarks.append(f"On fewer than {_FEW_TASKS} tasks, these intervals are somewhat too narrow.")
    if any(cell.endswith("†") for row in rows for cell in row[1:]):
        remarks.append("† Extrapolated: no task is that short, or that long.")
    header = ["configuration", "50%", "95% interval", "80%", "95% interval", "tasks", "their lengths"]
    return Table("Time horizon: the human time of tasks that pass at each rate", header, rows, 1, remarks)


def _cells(horizon: Horizon | None) -> tuple[str, str]:
    if horizon is None:
        return UNKNOWN, UNKNOWN
    low, high = horizon.interval
    figure = "out of range" if horizon.minutes is None else work_time(horizon.minutes)
    reach = f"{work_time(low) if low else '0'} to {work_time(high) if high else 'no limit'}"
    return f"{figure}{' †' if horizon.extrapolated else ''}", reach
