"""Stopping as soon as two configurations differ, by betting on each task's difference in turn.

If neither is better, no bet gains on average, so the chance that wealth ever grows k-fold is at most 1/k
(Ville's inequality), however often one looks. The wealth is called an e-value. Tasks must come in an order
that was drawn before any score was seen.
"""

from typing import NamedTuple

import numpy as np

from ownbench.stats.intervals import Floats, Interval, weighted_mean
from ownbench.stats.paired import ALPHA, FEWEST_TASKS, Paired, is_decided, paired

STOP_AT = 200.0
"""The e-value that ends a run."""

_EARLY_ALPHA = 2 / STOP_AT
_FRACTIONS = np.array([0.1, 0.2, 0.4, 0.6, 0.8, 0.95])
_BETS = np.stack([_FRACTIONS, -_FRACTIONS])
# Halving [-1, 1] this often finds a bound to a ten-thousandth of a point.
_HALVINGS = 21
# A logarithm of wealth beyond this would overflow, and says no more.
_RICHEST = 700.0


class Evidence(NamedTuple):
    """The bets so far, for a run that learns of its tasks one at a time. It stops where `stop_of` does."""

    tasks: int = 0
    log_wealth: Floats = np.zeros(_BETS.shape)

    def after(self, stake: float) -> "Evidence":
        return Evidence(self.tasks + 1, self.log_wealth + np.log1p(_BETS * stake))

    @property
    def e_value(self) -> float:
        return float(_mixed(self.log_wealth).max())

    @property
    def suffices(self) -> bool:
        return self.tasks >= FEWEST_TASKS and self.e_value >= STOP_AT


def shares(points: Floats) -> Floats:
    """A task's stake is its difference times this, so stakes lie in [-1, 1] and average 0 when the gap is 0.

    The points are those of every task that might be asked, so that no share depends on where a run stops.
    """
    return points / float(points.max())


def e_values(stakes: Floats) -> Floats:
    """A row for each task: the evidence so far that the first is better, and that the second is."""
    return _mixed(np.log1p(stakes[:, None, None] * _BETS).cumsum(axis=0))


def stop_of(stakes: Floats) -> int | None:
    """How many tasks it takes to decide, or `None` if these never do."""
    reached = np.flatnonzero(e_values(stakes)[FEWEST_TASKS - 1 :].max(axis=1) >= STOP_AT)
    return int(reached[0]) + FEWEST_TASKS if len(reached) else None


def confidence_sequence(differences: Floats, shares: Floats, alpha: float = ALPHA) -> Interval:
    """The gaps that no bet has yet refuted. It holds the true gap wherever the tasks were cut off."""
    return _lowest(differences, shares, alpha), 0.0 - _lowest(-differences, shares, alpha)


def cut_off(differences: Floats, shares: Floats, alpha: float = ALPHA) -> Paired:
    """The test for tasks that may end where they do because of their scores. It needs one task or more.

    Short of `STOP_AT` no winner is named, since the rest of alpha is kept for a run that finishes.
    """
    tasks, difference = len(differences), weighted_mean(differences, shares)
    most = float(e_values(differences * shares).max())
    low, high = confidence_sequence(differences, shares, alpha)
    p_value = 2 / most if most >= STOP_AT else min(1.0, ALPHA * STOP_AT / most)
    held = (difference,) if p_value < alpha else (difference, 0.0)
    interval = min(low, *held), max(high, *held)
    return Paired(difference, interval, p_value, is_decided(p_value, tasks, alpha), tasks, "sequential")


def finished(first: Floats, second: Floats, points: Floats, *, graded: bool, alpha: float = ALPHA) -> Paired:
    """The paired test at 0.04. Its p-value gains the 0.01 that went on the chances to stop."""
    test = paired(first, second, points, graded=graded, alpha=alpha - _EARLY_ALPHA)
    return test._replace(p_value=min(1.0, test.p_value + _EARLY_ALPHA))


def until_decided(first: Floats, second: Floats, points: Floats, *, graded: bool) -> Paired:
    """The whole rule, on task means in the order of asking. The result's `tasks` is how many it used."""
    differences, weights = first - second, shares(points)
    if (stop := stop_of(differences * weights)) is None:
        return finished(first, second, points, graded=graded)
    return cut_off(differences[:stop], weights[:stop])


def _mixed(log_wealth: Floats) -> Floats:
    mixed: Floats = np.exp(np.minimum(log_wealth, _RICHEST)).mean(axis=-1)
    return mixed


def _lowest(differences: Floats, shares: Floats, alpha: float) -> float:
    """A bet that the gap exceeds a value gains less as the value rises, so halving finds the bound."""
    refuted, kept = -1.0, 1.0
    for _ in range(_HALVINGS):
        gap = (refuted + kept) / 2
        stakes = shares * (differences - gap) / (1 + gap)
        if _mixed(np.log1p(stakes[:, None] * _FRACTIONS).cumsum(axis=0)).max() >= 2 / alpha:
            refuted = gap
        else:
            kept = gap
    return refuted
