"""Whether a few texts could be a random sample of many, from their similarities alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.stats.intervals import Floats, Interval, beta_interval

Similarities = NDArray[np.float32]
Indices = NDArray[np.intp]

PERMUTATIONS = 999
_DRAWS = 200
_USUALLY_MISSED = 0.1
LEAST_ALIKE, SURELY_ALIKE = 0.08, 0.35
"""Cosines. Below the first, texts share only stray letters; above the second, a good part of their words."""
_LARGEST_SHARE = 0.02


class Coverage(NamedTuple):
    missed: float
    missed_interval: Interval
    by_chance: float
    excess_interval: Interval
    drawn: int
    """The size of the random samples, which is below the suite's if the log is too short."""


def capped(counts: Floats, size: int) -> Floats:
    """Winsorised repeats: none weighs more than one item of a sample of `size`, or 2% of the whole.

    The cap is never under three times the median, so repeats still count where there are few texts.
    """
    share, least = min(_LARGEST_SHARE, 1 / size), 3 * float(np.median(counts))
    cap = float(counts.max())
    while (lower := max(least, float(share * np.minimum(counts, cap).sum() // 1))) < cap:
        cap = lower
    return np.minimum(counts, cap)


def covering_similarity(similar: Similarities, weights: Floats, size: int, seed: int = 0) -> float:
    """The similarity at which a random sample misses a tenth of the rest. It is blind to the suite."""
    nearest, rests = [], []
    for draw in _draws(weights, min(size, max(1, len(weights) // 2)), 20, seed):
        nearest.append(similar[draw].max(axis=0))
        rests.append(_rest(weights, draw))
    if not np.any(rests):
        return SURELY_ALIKE
    level = np.quantile(np.ravel(nearest), _USUALLY_MISSED, weights=np.ravel(rests), method="inverted_cdf")
    return float(np.clip(level, LEAST_ALIKE, SURELY_ALIKE))


def permutation_p(
    similar: Similarities, weights: Floats, suite: Indices, covering: float, seed: int = 0
) -> float:
    """The suite against samples of its size from the pool that holds it, drawn by weight.

    Two statistics are joined by their smaller p-value, itself ranked among the permutations (Tippett):
    the traffic left uncovered, which finds a new topic, and the maximum mean discrepancy, which finds a
    changed mix. An uncovered text counts by its neighbours' weight, since any sample misses lone ones.
    """
    samples = [suite, *_draws(weights, len(suite), PERMUTATIONS, seed)]
    near = np.packbits(similar >= covering, axis=1)
    to_pool = similar @ (weights / weights.sum()).astype(np.float32)
    crowded = weights * [weights[row >= covering].sum() for row in similar] / weights.sum() ** 2
    missed = [crowded[_is_uncovered(near, each)].sum() for each in samples]
    distance = [similar[each[:, None], each].mean(dtype=float) - 2 * to_pool[each].mean() for each in samples]
    each_p = np.array([_upper_tail(np.array(missed)), _upper_tail(np.array(distance))])
    # The larger of the two only breaks ties.
    return float(_upper_tail(-each_p.min(axis=0) - each_p.max(axis=0) / len(samples) / 2)[0])


def coverage(
    similar: Similarities, traffic: Floats, suite: Indices, covering: float, seed: int = 0
) -> Coverage:
    """The share of `traffic` near no task, beside what samples of the traffic alone would miss.

    The interval of the excess joins the log's sampling error and the samples' spread (Zou's MOVER).
    """
    logged = traffic > 0
    uncovered = (similar[suite].max(axis=0) < covering).astype(float)
    missed = float(uncovered @ traffic / traffic.sum())
    low, high = beta_interval(uncovered[logged], traffic[logged])
    drawn = max(1, min(len(suite), int(0.9 * logged.sum())))
    near = np.packbits(similar >= covering, axis=1)
    # A task that was copied from the log covers its own line, so the samples get as many lines free.
    unseen = _rest(traffic, suite).sum() / traffic.sum()
    chance = unseen * np.array(
        [_missed(near, traffic, each) for each in _draws(traffic, drawn, _DRAWS, seed)]
    )
    usual, (least, most) = float(chance.mean()), np.quantile(chance, [0.025, 0.975])
    below, above = np.hypot(missed - low, most - usual), np.hypot(high - missed, usual - least)
    excess = max(-1.0, missed - usual - float(below)), min(1.0, missed - usual + float(above))
    return Coverage(missed, (low, high), usual, excess, drawn)


def _draws(weights: Floats, size: int, count: int, seed: int) -> list[Indices]:
    """Without replacement and by weight: the first `size` of exponential clocks to ring."""
    generator, among = np.random.default_rng(seed), np.flatnonzero(weights)
    clocks = (generator.exponential(size=len(among)) / weights[among] for _ in range(count))
    return [among[np.argpartition(each, size - 1)[:size]] for each in clocks]


def _rest(weights: Floats, sample: Indices) -> Floats:
    """Taking a text uses up one of its repeats."""
    rest = weights.copy()
    rest[sample] = np.maximum(rest[sample] - 1, 0)
    return rest


def _is_uncovered(near: NDArray[np.uint8], sample: Indices) -> NDArray[np.bool_]:
    return np.logical_not(np.unpackbits(np.bitwise_or.reduce(near[sample]), count=len(near)))


def _missed(near: NDArray[np.uint8], weights: Floats, sample: Indices) -> float:
    rest = _rest(weights, sample)
    return float(rest[_is_uncovered(near, sample)].sum() / max(rest.sum(), 1))


def _upper_tail(values: Floats) -> Floats:
    """For each value, the share that are at least as large, to within single precision."""
    return (len(values) - np.searchsorted(np.sort(values), values - 2e-7)) / len(values)
