"""Whether one published score is above another, when only the totals are known."""

import math
from typing import NamedTuple

import scipy

from ownbench.stats.intervals import Interval
from ownbench.stats.paired import ALPHA

_Z = float(-scipy.special.ndtri(ALPHA / 2))


class Disagreement(NamedTuple):
    """Numbers of tasks that one side passes and the other fails."""

    fewest: float
    """Where one side passes all that the other does."""
    if_unrelated: float
    """Where the two pass and fail independently. Real systems find the same tasks hard, and differ less."""


def disagreement(first: float, second: float, tasks: int) -> Disagreement:
    return Disagreement(tasks * abs(first - second), tasks * (first + second - 2 * first * second))


def lead_interval(lead: float, tasks: int, disagreements: float) -> Interval:
    """The 95% interval of `paired` on pass/fail tasks, which needs only these totals."""
    size = tasks + 2
    mean = lead * tasks / size
    reach = _Z * math.sqrt((disagreements + 2 - size * mean**2) / (size * (size - 1)))
    return max(-1.0, min(mean - reach, lead)), min(1.0, max(mean + reach, lead))


def tolerated_disagreements(lead: float, tasks: int) -> float:
    """The lead is more than noise if the two sides differ on fewer tasks than this."""
    size = tasks + 2
    return (lead * tasks) ** 2 / size * ((size - 1) / _Z**2 + 1) - 2
