"""Ratings from votes between two sides, on Elo's scale."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.stats.intervals import Floats, Interval

Positions = NDArray[np.int64]

AVERAGE_RATING = 1000.0
ELO = 400 / math.log(10)
"""Points for one unit of log odds, so that a lead of 400 wins ten times as often as it loses."""
PRIOR = 2.0
"""The standard deviation, in log odds, of a normal prior on every term. It keeps a clean sweep finite."""

_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.interval[0] > 0 or self.interval[1] < 0


class Ratings(NamedTuple):
    groups: Positions
    """For each side, the first of those that a chain of votes joins it to. Only these can be compared."""
    terms: Floats
    """In log odds: one for each side, and then one for each feature."""
    covariances: tuple[Floats, Floats]
    """The model's own, and the jackknife's over tasks. An interval goes by whichever makes it wider."""

    def rating(self, side: int) -> Estimate:
        """Against the average of its group."""
        peers = self.groups == self.groups[side]
        average = np.append(peers / peers.sum(), np.zeros(len(self.terms) - len(peers)))
        return self._estimate(self._only(side) - average, AVERAGE_RATING)

    def lead(self, side: int, other: int) -> Estimate:
        return self._estimate(self._only(side) - self._only(other))

    def effect(self, feature: int) -> Estimate:
        """What an edge of 1 in a feature is worth."""
        return self._estimate(self._only(len(self.groups) + feature))

    def _only(self, term: int) -> Floats:
        return np.eye(1, len(self.terms), term).ravel()

    def _estimate(self, contrast: Floats, origin: float = 0.0) -> Estimate:
        value = origin + ELO * float(contrast @ self.terms)
        margin = _Z * ELO * math.sqrt(max(contrast @ each @ contrast for each in self.covariances))
        return Estimate(value, (value - margin, value + margin))


def bradley_terry(
    sides: int, pairs: Positions, won: Floats, tasks: Positions, edges: Floats | None = None
) -> Ratings:
    """The Bradley-Terry model, as a logistic regression with a row for each vote.

    A row of `pairs` has two sides. `won` is 1 if the first won, 0 if it lost and 0.5 for a tie. `edges` has
    the first's advantage in each feature that is to be held equal. All the votes on one pair at one task
    share the weight of one, since more voters tell nothing about other tasks.
    """
    design = np.eye(sides)[pairs[:, 0]] - np.eye(sides)[pairs[:, 1]]
    if edges is not None:
        design = np.hstack([design, edges])
    meetings = np.column_stack([tasks, np.sort(pairs)])
    _, meeting, repeats = np.unique(meetings, axis=0, return_inverse=True, return_counts=True)
    weights = 1 / repeats[meeting.ravel()]
    terms = _fit(design, won, weights)
    chances = _chances(design @ terms)
    pulls, curvatures = weights * (won - chances), weights * chances * (1 - chances)
    information = _information(design, curvatures)
    jackknife = _jackknife(design, pulls, curvatures, information, tasks)
    return Ratings(_groups(sides, pairs), terms, (np.linalg.inv(information).astype(float), jackknife))


def _fit(design: Floats, won: Floats, weights: Floats) -> Floats:
    """Newton's method."""
    terms = np.zeros(design.shape[1])
    for _ in range(200):
        chances = _chances(design @ terms)
        slope = design.T @ (weights * (won - chances)) - terms / PRIOR**2
        step = np.linalg.solve(_information(design, weights * chances * (1 - chances)), slope)
        size = np.abs(step).max(initial=0)
        terms += step / max(size, 1)  # a full step can overshoot
        if size < 1e-9:
            break
    return terms


def _jackknife(
    design: Floats, pulls: Floats, curvatures: Floats, information: Floats, tasks: Positions
) -> Floats:
    """From one Newton step away from each task in turn, which is the CR3 cluster-robust covariance."""
    order = np.argsort(tasks, kind="stable")
    covariance = np.zeros_like(information)
    for rows in np.split(order, np.flatnonzero(np.diff(tasks[order])) + 1):
        own = design[rows]
        shift = np.linalg.solve(information - (own.T * curvatures[rows]) @ own, own.T @ pulls[rows])
        covariance += np.outer(shift, shift)
    return covariance


def _information(design: Floats, curvatures: Floats) -> Floats:
    return (design.T * curvatures) @ design + np.eye(design.shape[1]) / PRIOR**2


def _chances(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def _groups(sides: int, pairs: Positions) -> Positions:
    groups = np.arange(sides)
    for pair in np.unique(pairs, axis=0):
        groups[groups == groups[pair].max()] = groups[pair].min()
    return groups
