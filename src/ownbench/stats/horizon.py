"""The length of task, in a person's minutes, at which success falls to a given rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ownbench.stats.intervals import Floats

PENALTY = 0.001
"""Half of this, times the slope squared, is added to the mean log loss. It keeps a clean split finite."""

_FLAT = -1e-6
_RESAMPLES = 2000
_MOST_LENGTHS = 128
_FURTHEST = 10
"""Doublings beyond the tasks' lengths, past which a figure means nothing."""


class Crossing(NamedTuple):
    """In minutes. `None` is too far from the tasks' lengths to put a figure on."""

    minutes: float | None
    low: float | None
    high: float | None


class Curve(NamedTuple):
    """The log odds of success are `level + slope * log2(minutes)`."""

    level: float
    slope: float

    @property
    def falls(self) -> bool:
        return self.slope < _FLAT


def success_curve(minutes: Floats, rates: Floats) -> Curve:
    """Logistic regression, with an equal share for each task. It needs some success and some failure."""
    shares = np.full((1, len(rates)), 1 / len(rates))
    levels, slopes = _fit(np.log2(minutes), shares, shares * rates)
    return Curve(float(levels[0]), float(slopes[0]))


def time_horizons(minutes: Floats, rates: Floats, targets: Sequence[float], seed: int = 0) -> list[Crossing]:
    """Where a falling curve crosses each target, with the 95% percentile bootstrap over tasks."""
    lengths, curve = np.log2(minutes), success_curve(minutes, rates)
    levels, slopes = _resampled(lengths, rates, np.random.default_rng(seed))

    def in_minutes(length: float) -> float | None:
        return float(2**length) if lengths.min() - _FURTHEST < length < lengths.max() + _FURTHEST else None

    crossings = []
    for target in targets:
        found = (scipy.special.logit(target) - curve.level) / curve.slope
        drawn = (scipy.special.logit(target) - levels) / np.minimum(slopes, _FLAT)
        # A resample with no falling curve has no horizon, so it counts against both ends.
        low = np.quantile(np.where(slopes < _FLAT, drawn, -np.inf), 0.025, method="lower")
        high = np.quantile(np.where(slopes < _FLAT, drawn, np.inf), 0.975, method="higher")
        crossings.append(Crossing(*map(in_minutes, (found, min(low, found), max(high, found)))))
    return crossings


def _resampled(lengths: Floats, rates: Floats, generator: np.random.Generator) -> tuple[Floats, Floats]:
    """Tasks that are alike are drawn together, so the cost does not grow with their number."""
    if len(np.unique(lengths)) > _MOST_LENGTHS:
        step = np.ptp(lengths) / _MOST_LENGTHS
        lengths = np.round(lengths / step) * step
    kinds, counts = np.unique(np.column_stack([lengths, rates]), axis=0, return_counts=True)
    drawn = generator.multinomial(len(rates), counts / len(rates), _RESAMPLES) / len(rates)
    distinct, starts = np.unique(kinds[:, 0], return_index=True)
    shares, passed = (np.add.reduceat(each, starts, axis=1) for each in (drawn, drawn * kinds[:, 1]))
    overall = passed.sum(axis=1)
    mixed = (overall > 1e-12) & (overall < 1 - 1e-12)
    levels, slopes = np.zeros((2, _RESAMPLES))
    levels[mixed], slopes[mixed] = _fit(distinct, shares[mixed], passed[mixed])
    return levels, slopes


def _fit(lengths: Floats, shares: Floats, passed: Floats) -> tuple[Floats, Floats]:
    """Newton's method on every row at once. A row has each length's share of the tasks, and of passes."""
    centre = lengths.mean()
    x = lengths - centre
    levels, slopes = scipy.special.logit(passed.sum(axis=1)), np.zeros(len(shares))
    moving = np.arange(len(shares))
    for _ in range(200):
        chances = scipy.special.expit(levels[moving, None] + slopes[moving, None] * x)
        excess, weights = shares[moving] * chances - passed[moving], shares[moving] * chances * (1 - chances)
        total = weights.sum(axis=1)
        middle = (weights * x).sum(axis=1) / total
        apart = x - middle[:, None]
        pull = (excess * apart).sum(axis=1) + PENALTY * slopes[moving]
        slope_step = pull / ((weights * apart**2).sum(axis=1) + PENALTY)
        middle_step = excess.sum(axis=1) / total
        size = np.abs(slope_step) + np.abs(middle_step)
        damping = np.maximum(size, 1)  # a full step can overshoot
        levels[moving] -= (middle_step - slope_step * middle) / damping
        slopes[moving] -= slope_step / damping
        if not len(moving := moving[size > 1e-7]):
            break
    return levels - slopes * centre, slopes
