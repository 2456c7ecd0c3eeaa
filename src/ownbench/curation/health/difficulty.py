"""Tasks that no longer tell configurations apart, or that rank them upside down."""

from collections.abc import Iterator

import numpy as np

from ownbench import stats
from ownbench.analysis.formats import listed, percent
from ownbench.curation.health.actions import Commands
from ownbench.curation.health.findings import Finding, Saturation, Unchecked
from ownbench.curation.health.panel import Panel
from ownbench.stats.items import inversion_p
from ownbench.store import Flags
from ownbench.text import counted

FEWEST_MODELS = 3
_SATURATED = 0.9


def saturation(panel: Panel) -> Saturation:
    points = np.array([task.points for task in panel.tasks])
    scores = np.nansum(panel.scores * points, axis=1) / (panel.tried @ points)
    best = int(np.argmax(np.where(panel.is_regular, scores, -1)))
    tried = panel.tried[best]
    compared, by_all, by_none = _extremes(panel)

    def share(which: Flags) -> float | None:
        return float(points[which].sum() / points[compared].sum()) if compared.any() else None

    return Saturation(
        best=panel.configs[best],
        score=float(scores[best]),
        interval=stats.beta_interval(panel.scores[best, tried], points[tried]),
        tasks=int(tried.sum()),
        saturated=bool(scores[best] >= _SATURATED - 1e-9 and tried.sum() >= stats.FEWEST_TASKS),
        compared=int(compared.sum()),
        solved_by_all=share(by_all),
        solved_by_none=share(by_none),
        mixed=share(compared & ~by_all & ~by_none),
    )


def extremes(panel: Panel, commands: Commands) -> Iterator[Finding | Unchecked]:
    compared, by_all, by_none = _extremes(panel)
    if len(panel.models) < FEWEST_MODELS:
        reason = f'"Solved by all" and "by none" need {FEWEST_MODELS} different models. Run more of them.'
        yield Unchecked(kinds=["solved_by_all", "solved_by_none"], reason=reason)
    elif left := int((~compared).sum()):
        reason = f'"Solved by all" and "by none" leave out {counted(left, "task")} with trials missing.'
        yield Unchecked(kinds=["solved_by_all", "solved_by_none"], reason=reason)
    for at in np.flatnonzero(by_all | by_none).tolist():
        task, trials = panel.tasks[at], int(np.nansum(panel.attempts[:, at]))
        configs = [name for name, tried in zip(panel.configs, panel.tried[:, at], strict=True) if tried]
        who = f"{trials:,} trials by {panel.witnesses[at]} models"
        evidence = {"configs": configs, "models": int(panel.witnesses[at]), "trials": trials}
        if by_none[at]:
            yield Finding(
                kind="solved_by_none",
                task=task.id,
                place=task.place or None,
                summary=f"All {who} failed.",
                evidence=evidence,
                action="Read the replies. Keep it if it is hard but fair, and mend or retire it if not.",
                commands=commands.replies(panel, at) + commands.retire(task, "nobody can solve it"),
            )
        elif not task.must_pass:  # such a task is there to be passed
            yield Finding(
                kind="solved_by_all",
                task=task.id,
                place=task.place or None,
                summary=f"All {who} passed.",
                evidence=evidence,
                action="Replace it with a harder task, unless it guards against a regression.",
                commands=commands.retire(task, "every model solves it"),
            )


def inversions(panel: Panel, commands: Commands) -> Iterator[Finding | Unchecked]:
    """A model passes or fails by most of its attempts, since its attempts are not independent."""
    shares = panel.by_model
    is_known = (~np.isnan(shares)).sum(axis=1, keepdims=True) > stats.FEWEST_TASKS
    passed, failed = (shares > 0.5) & is_known, (shares < 0.5) & is_known
    tested = np.flatnonzero(passed.any(axis=0) & failed.any(axis=0)).tolist()
    if not _has_power(panel, is_known[:, 0], len(tested)):
        reason = (
            "There are too few models or tasks, or the models are too close in strength, "
            "to show that strong ones fail a task which weak ones pass."
        )
        yield Unchecked(kinds=["inverted"], reason=reason)
        return
    p_values = []
    for at in tested:
        rates, voted = panel.rates[:, at], passed[:, at] | failed[:, at]
        is_inverted = rates[passed[:, at]].mean() < rates[failed[:, at]].mean()
        choices = len(panel.tasks[at].choices)
        p_values.append(inversion_p(rates[voted], passed[voted, at] * 1.0, choices) if is_inverted else 1.0)
    for at, p_value in zip(tested, stats.holm(p_values), strict=True):
        if p_value > stats.ALPHA:
            continue
        task = panel.tasks[at]
        sides = [
            {panel.models[model]: float(panel.rates[model, at]) for model in np.flatnonzero(side[:, at])}
            for side in (passed, failed)
        ]
        weak, strong = (
            f"{listed([*side], 2)} ({percent(sum(side.values()) / len(side))} elsewhere)" for side in sides
        )
        yield Finding(
            kind="inverted",
            task=task.id,
            place=task.place or None,
            confidence="likely",
            summary=f"Passed by {weak}, and failed by {strong}.",
            evidence={"passed": sides[0], "failed": sides[1], "p_value": p_value, "tested": len(tested)},
            action="Read the strong models' replies. The key may be naive, or the prompt ambiguous.",
            commands=commands.replies(panel, at)
            + commands.retire(task, "strong models fail and weak ones pass"),
        )


def _has_power(panel: Panel, is_known: Flags, tested: int) -> bool:
    """Whether even a task that just the weakest models pass would stand out among so many."""
    rates = np.sort(panel.rates[is_known].mean(axis=1))
    splits = ((np.arange(len(rates)) < count).astype(float) for count in range(1, len(rates)))
    # The task itself would be left out of the strengths, and would not narrow the gap as it does here.
    return any(inversion_p(rates, passed) * max(tested, 1) <= 2 * stats.ALPHA for passed in splits)


def _extremes(panel: Panel) -> tuple[Flags, Flags, Flags]:
    """The tasks with enough results, those that all solve, and those at which none earns even half."""
    is_whole = panel.tried[panel.is_regular].all(axis=0) & ~panel.is_missing
    compared = is_whole & (panel.witnesses >= FEWEST_MODELS)
    passes, attempts = np.nansum(panel.passes, axis=0), np.nansum(panel.attempts, axis=0)
    is_beyond = (passes == 0) & (np.nan_to_num(panel.scores).max(axis=0) < 0.5)
    return compared, compared & (passes == attempts), compared & is_beyond
