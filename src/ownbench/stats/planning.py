"""The smallest gap that a suite can detect."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ownbench.stats.intervals import Floats
from ownbench.stats.paired import ALPHA, FEWEST_TASKS

POWER = 0.8


class Variation(NamedTuple):
    """What makes the difference on a task vary."""

    between: float
    """The variance of tasks' true differences."""
    within: float
    """The variance between attempts at a task, of both sides together."""
    graded: bool = False
    """Whether scores lie between 0 and 1, where the test adds no pseudo-tasks."""


def effective_tasks(points: Floats) -> float:
    """How many tasks of equal points would tell as much."""
    return float(points.sum() ** 2 / (points**2).sum())


def detectable_gap(variation: Variation, tasks: float, attempts: float) -> float | None:
    """The true gap that names a winner 80% of the time, or `None` where no gap would."""
    variance = variation.between + variation.within / attempts
    pseudo = 0 if variation.graded else 1 if attempts == 1 or not variation.within else 0.5
    to_reject = -ndtri(ALPHA / 2) * math.sqrt((variance + 2 * pseudo / tasks) / tasks)
    gap = float(to_reject + ndtri(POWER) * math.sqrt(variance / tasks))
    return gap if tasks >= FEWEST_TASKS and 0 < gap <= 1 else None


def observed_variation(differences: Floats, within: float, attempts: float, graded: bool) -> Variation:
    """From a pilot of two tasks or more."""
    return Variation(max(0.0, float(np.var(differences, ddof=1)) - within / attempts), within, graded)
