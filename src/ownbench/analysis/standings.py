"""One configuration's results, reduced to its line on the leaderboard."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ownbench import stats
from ownbench.analysis.parts import Interval
from ownbench.analysis.report import Calibration, Group, Served, Spread, Standing
from ownbench.analysis.results import Cell, Column, cost
from ownbench.analysis.table_results import table_results
from ownbench.records import Outcome, Result, Task
from ownbench.stats import Floats
from ownbench.suites import values_of

IntervalMethod = Callable[[Floats, Floats], Interval]
Scored = Sequence[tuple[Task, list[float]]]

_TOKEN_BUCKETS = ("input", "cache_read", "cache_write", "output", "reasoning")


def standing(column: Column, interval: IntervalMethod, group_by: str) -> Standing:
    config = column.config
    scored = [(cell.task, scores) for cell in column.cells if (scores := cell.scores)]
    attempts = column.attempts
    means, points = _means(scored)
    passes = np.array([sum(map(task.passes, scores)) for task, scores in scored], dtype=float)
    outcomes = Counter(result.outcome for result in attempts)
    seconds = [result.seconds for result in attempts if result.seconds is not None]
    served = Counter((result.served_model, result.served_host) for result in attempts if result.served_model)
    most_attempts = max((max(cell.planned, len(cell.attempts)) for cell in column.cells), default=1)
    return Standing(
        name=config.name,
        model=config.model,
        harness=config.harness,
        tags=config.tags,
        baseline=config.is_baseline,
        score=stats.weighted_mean(means, points) if scored else None,
        interval=interval(means, points) if scored else None,
        points=float((means * points).sum()) if scored else None,
        max_points=float(points.sum()),
        tasks=len(scored),
        trials=sum(len(scores) for _, scores in scored),
        missing=sum(cell.missing for cell in column.cells),
        truncated=outcomes[Outcome.TRUNCATED],
        refused=outcomes[Outcome.REFUSED],
        timeouts=outcomes[Outcome.TIMEOUT],
        hard_fails=sum(result.hard_fail for result in attempts),
        flagged=sum(result.flagged for result in attempts),
        **_reliability(scored, passes, most_attempts, interval),
        **_money(column, attempts, int(passes.sum())),
        latency_p50=float(np.quantile(seconds, 0.5)) if seconds else None,
        latency_p99=float(np.quantile(seconds, 0.99)) if seconds else None,
        median_minutes=float(np.median(seconds)) / 60 if seconds else None,
        spread=_spread(scored),
        calibration=_calibration(column.cells),
        groups=_groups(scored, group_by, interval),
        served=[Served(model=model, host=host, trials=n) for (model, host), n in served.most_common()],
        tables=table_results(column),
    )


def _means(scored: Scored) -> tuple[Floats, Floats]:
    """Attempts are averaged within a task first. The best is never taken."""
    means = np.array([sum(scores) / len(scores) for _, scores in scored])
    return means, np.array([task.points for task, _ in scored])


def _reliability(scored: Scored, passes: Floats, most: int, interval: IntervalMethod) -> dict[str, Any]:
    """pass@k and pass^k. Leaving out tasks that have fewer than k attempts would change the suite."""
    counts = np.array([len(scores) for _, scores in scored], dtype=float)
    fewest = int(counts.min()) if scored else 0
    fields: dict[str, Any] = {}
    for name, estimator in (("pass_at", stats.pass_at), ("pass_hat", stats.pass_hat)):
        unknown = dict.fromkeys(range(1, most + 1))
        chances = {k: estimator(passes, counts, k) for k in range(1, fewest + 1)}
        fields[name] = unknown | {k: float(each.mean()) for k, each in chances.items()}
        fields[f"{name}_intervals"] = unknown | {
            k: interval(each, np.ones(len(each))) for k, each in chances.items()
        }
    return fields


def _money(column: Column, attempts: Sequence[Result], passes: int) -> dict[str, Any]:
    config = column.config
    failures = [result for cell in column.cells for result in cell.failures]
    costs = [cost(result, config) for result in attempts]
    wasted = [paid for result in failures if (paid := cost(result, config))]
    metered = [paid for paid in costs if paid is not None]
    of_scored = [paid for paid, result in zip(costs, attempts, strict=True) if result.score is not None]
    spent = _total(of_scored)
    judged = [result.judge_cost_usd for result in attempts if result.judged]
    usages = [result.usage for result in (*attempts, *failures) if result.usage]
    return {
        "cost_usd": _total(metered + wasted),
        "unmetered": costs.count(None),
        "cost_per_pass_usd": None if spent is None or not passes else spent / passes,
        "median_cost_usd": float(np.median(metered)) if metered else None,
        "cost_is_equivalent": config.login,
        "judge_cost_usd": _total(judged) if judged else 0.0,
        "tokens": {name: sum(getattr(usage, name) for usage in usages) for name in _TOKEN_BUCKETS}
        if usages
        else None,
    }


def _total(costs: Sequence[float | None]) -> float | None:
    known = [paid for paid in costs if paid is not None]
    return math.fsum(known) if known else None


def _spread(scored: Scored) -> Spread | None:
    most = max((len(scores) for _, scores in scored), default=0)
    if most < 2:
        return None
    whole = [(task, scores) for task, scores in scored if len(scores) == most]
    grid = np.array([scores for _, scores in whole])
    points = np.array([task.points for task, _ in whole])
    scores = [stats.weighted_mean(grid[:, attempt], points) for attempt in range(most)]
    return Spread(
        scores=scores,
        standard_deviation=float(np.std(scores, ddof=1)),
        tasks=len(whole),
        unsteady_tasks=int((grid.min(axis=1) != grid.max(axis=1)).sum()),
    )


def _calibration(cells: Sequence[Cell]) -> Calibration:
    counts = Counter(
        _conduct(cell.task, result, result.score)
        for cell in cells
        for result in cell.attempts
        if result.score is not None and not (cell.task.workspace or result.table)
    )
    return Calibration(**{kind: counts[kind] for kind in Calibration.__struct_fields__})


def _conduct(task: Task, result: Result, score: float) -> str:
    answerable = task.grading.kind != "abstain"
    if task.passes(score):
        return "right" if answerable else "rightly_abstained"
    if result.abstained:
        return "abstained"
    if result.outcome is not Outcome.OK:
        return "no_reply"
    return "wrong" if answerable else "invented"


def _groups(scored: Scored, field: str, interval: IntervalMethod) -> list[Group]:
    members: dict[str, list[tuple[Task, list[float]]]] = {}
    for entry in scored:
        for value in values_of(entry[0], field) or ("(none)",):
            members.setdefault(value, []).append(entry)
    if list(members) == ["(none)"]:
        return []
    groups = []
    for name, entries in sorted(members.items()):
        means, points = _means(entries)
        score = stats.weighted_mean(means, points)
        groups.append(Group(name=name, score=score, interval=interval(means, points), tasks=len(entries)))
    return groups
