"""The sign-flip permutation test of a weighted mean, and the interval that inverts it.

Flipping the signs of a subset of the differences, less a shift, leaves their sum no smaller exactly when
that subset's mean is at most the shift. So one sorted list of subset means answers for every shift at once
(Hartigan's typical values): the p-value counts them, and the interval's ends are two of them.
"""

import numpy as np

from ownbench.stats.intervals import Floats, Interval

ROUNDING = 1e-12
"""Differences smaller than this are the noise of floating point."""

_EXACT_UP_TO = 15
_DRAWS = 2**_EXACT_UP_TO - 1
_FLIPPED_SINGLY = 512


def sign_flip(differences: Floats, points: Floats, alpha: float, seed: int) -> tuple[Interval, float]:
    """The interval and the two-sided p-value. Exact for up to 15 tasks, and sampled beyond."""
    if (differences * points).sum() < 0:  # so that both orders of a pair get the same draws
        (low, high), p_value = sign_flip(-differences, points, alpha, seed)
        return (0.0 - high, 0.0 - low), p_value
    sums = _subset_sums(differences, points, seed)
    sums = sums[sums[:, 1] > 0]
    means = np.sort(sums[:, 0] / sums[:, 1])
    means[np.abs(means) < ROUNDING] = 0
    p_by_count = 2 * np.arange(1, len(means) + 2) / (len(means) + 1)
    p_value = min(1.0, float(p_by_count[min((means <= 0).sum(), (means >= 0).sum())]))
    cut = int((p_by_count < alpha).sum())
    return ((float(means[cut - 1]), float(means[-cut])) if cut else (-1.0, 1.0)), p_value


def _subset_sums(differences: Floats, points: Floats, seed: int) -> Floats:
    """A row for each subset of tasks: its weighted differences, and its points."""
    terms = np.column_stack([differences * points, points])
    if len(terms) <= _EXACT_UP_TO:
        return _every_sum(terms)
    terms = terms[np.lexsort((differences, points, -np.abs(terms[:, 0])))]
    weighty, slight = terms[:_FLIPPED_SINGLY], terms[_FLIPPED_SINGLY:]
    generator = np.random.default_rng(seed)
    sums = _normal_sums(slight, generator) if len(slight) else np.zeros((_DRAWS, 2))
    for start in range(0, len(weighty), _EXACT_UP_TO):
        choices = _every_sum(weighty[start : start + _EXACT_UP_TO])
        sums += choices.take(generator.integers(len(choices), size=_DRAWS), axis=0)
    return sums


def _every_sum(terms: Floats) -> Floats:
    sums = np.zeros((1, 2))
    for term in terms:
        sums = np.concatenate([sums, sums + term])
    return sums


def _normal_sums(terms: Floats, generator: np.random.Generator) -> Floats:
    """Random subsets of many slight terms sum to a normal pair, whose cost does not grow with the tasks."""
    weighted, points = terms.T
    slope = (weighted * points).sum() / (points**2).sum()
    shared = generator.normal(0, np.linalg.norm(points) / 2, _DRAWS)
    own = generator.normal(0, np.linalg.norm(weighted - slope * points) / 2, _DRAWS)
    return np.column_stack([weighted.sum() / 2 + slope * shared + own, points.sum() / 2 + shared])
