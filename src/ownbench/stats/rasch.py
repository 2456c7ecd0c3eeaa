"""One scale for configurations that ran different tasks.

In the Rasch model a configuration's mean score on a task is expit(ability - difficulty). Between two
configurations, the odds that the first passes and the second fails, against the reverse, are then
exp(the gap in ability) on every task. Fitting those odds needs no difficulties, so nothing is assumed about
them, and the fit is not biased by tasks that only two or three configurations ran, as a joint fit is.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.stats.intervals import Floats, Interval

Flags = NDArray[np.bool_]

FEWEST_LINKS = 10
"""The tasks that two groups of configurations must share to be put on one scale."""

_RESAMPLES = 500
_MOST_BLOCKS = 160
_CELLS_AT_ONCE = 250_000
_PSEUDO = 0.5
"""The weight of the made-up win and loss that keep a perfect or a zero score finite."""


class Placed(NamedTuple):
    ability: float
    """In logits, with a mean of 0."""
    ability_interval: Interval
    score: float
    interval: Interval


class Scale(NamedTuple):
    placed: list[Placed | None]
    """`None` for a configuration that is not linked."""
    links: list[int]
    """The tasks that each shares with others on the scale."""
    scored_on: Flags
    """The tasks that scores are estimated on: those with points that a configuration on the scale ran."""


class _Sums(NamedTuple):
    """All that the fit needs of some tasks. The first axis is blocks of tasks, or resamples."""

    wins: Floats
    """For each ordered pair, the first's score times the second's shortfall."""
    scores: Floats
    """For each ordered pair, the first's score on the tasks that they share."""
    shared: Floats
    offered: Floats
    """For each configuration, its part of the points, which a task divides among those that ran it."""
    earned: Floats
    """Of those points, by all of them together."""


def rasch_scale(means: Floats, points: Floats, seed: int = 0) -> Scale:
    """By pairwise conditional likelihood, with 95% intervals from a Bayesian bootstrap over tasks.

    `means` has a row for each configuration and a column for each task, with NaN where it has no score.
    Scores are estimated by `points`, which is 0 for a task that serves only as a link.
    """
    ran = ~np.isnan(means)
    members = _best_group(ran, points)
    takers = ran[members].sum(axis=0)
    links = (ran & (takers - ran * members[:, None] > 0)).sum(axis=1)
    scored_on = (takers > 0) & (points > 0)
    placed: list[Placed | None] = [None] * len(means)
    if members.sum() == 1:
        links[members] = (ran[members] & ran[~members].any(axis=0)).sum()
    elif scored_on.any():
        useful = scored_on | (takers > 1)
        fitted = _place(means[members][:, useful], points[useful], np.random.default_rng(seed))
        for row, each in zip(np.flatnonzero(members), fitted, strict=True):
            placed[row] = each
    return Scale(placed, links.tolist(), scored_on)


def _best_group(ran: Flags, points: Floats) -> Flags:
    """Groups are joined while any two share enough tasks. Of those with several, the best ran most points."""
    groups = np.eye(len(ran), dtype=np.float32)
    while True:
        covers = (groups @ ran > 0).astype(np.float32)
        near = (covers @ covers.T >= FEWEST_LINKS) | np.eye(len(groups), dtype=bool)
        if near.sum() == len(groups):
            sizes, worth = groups.sum(axis=1), (covers @ points).round(6)
            return np.asarray(groups[np.lexsort((sizes, worth, (sizes > 1) & (worth > 0)))[-1]] > 0)
        first_near = near.argmax(axis=1)
        groups = (np.unique(first_near)[:, None] == first_near) @ groups


def _place(means: Floats, points: Floats, generator: np.random.Generator) -> list[Placed]:
    size = len(means)
    # In this unit of points, a made-up task has the weight of a typical one.
    points = points * points.sum() / (points**2).sum()
    blocks = np.array_split(generator.permutation(len(points)), min(len(points), _MOST_BLOCKS))
    parts = _Sums(*map(np.array, zip(*(_sums(means[:, each], points[each]) for each in blocks), strict=True)))
    meet = parts.shared.any(axis=0)
    rivals = meet.sum(axis=1)
    made_up = meet * 2 / (1 + np.maximum.outer(rivals, rivals))

    def fit(weights: Floats, pairs: Floats, ends: Floats, start: Floats) -> tuple[Floats, Floats]:
        sums = _Sums(*(np.tensordot(weights, each, 1) for each in parts))
        extra = pairs * made_up
        both_ways = extra + extra.swapaxes(1, 2)
        sums = sums._replace(
            wins=sums.wins + extra, scores=sums.scores + extra, shared=sums.shared + both_ways
        )
        abilities = _abilities(sums.wins, start)
        return abilities, _scores(abilities * _flattening(abilities, sums)[:, None], sums, ends)

    whole = np.ones((1, len(blocks))), np.full((1, size, size), _PSEUDO), np.full((2, 1), _PSEUDO)
    (ability,), (score,) = fit(*whole, np.zeros(size))
    batches = np.array_split(range(_RESAMPLES), min(_RESAMPLES, 1 + _RESAMPLES * size**2 // _CELLS_AT_ONCE))
    resampled = [
        fit(
            generator.exponential(size=(count, len(blocks))),
            generator.gamma(_PSEUDO, size=(count, size, size)) + 1e-6,
            generator.gamma(_PSEUDO, size=(2, count)) + 1e-6,
            ability,
        )
        for count in map(len, batches)
    ]
    ability_ends, ends = np.quantile(np.concatenate(resampled, axis=1), [0.025, 0.975], axis=1).transpose(
        1, 2, 0
    )
    rows = zip(ability.tolist(), ability_ends.tolist(), score.tolist(), ends.tolist(), strict=True)
    return [Placed(a, tuple(a_ends), s, tuple(s_ends)) for a, a_ends, s, s_ends in rows]


def _sums(means: Floats, points: Floats) -> _Sums:
    """A task that k configurations ran gives each pair a weight of 2/k, since its pairs overlap."""
    ran, scores = (~np.isnan(means)).astype(float), np.nan_to_num(means)
    takers, others = ran.sum(axis=0), 1 - np.eye(len(means))
    return _Sums(
        wins=(scores * 2 / takers) @ (ran - scores).T * others,
        scores=(scores * 2 / takers) @ ran.T * others,
        shared=(ran * 2 / takers) @ ran.T * others,
        offered=ran @ (points / takers),
        earned=scores.sum(axis=0) @ (points / takers),
    )


def _gaps(abilities: Floats) -> Floats:
    return abilities[:, :, None] - abilities[:, None, :]


def _abilities(wins: Floats, start: Floats) -> Floats:
    """Newton's method, with each step held to one logit so that it cannot overshoot."""
    games, abilities = wins + wins.swapaxes(1, 2), np.tile(start, (len(wins), 1))
    for _ in range(100):
        chances = scipy.special.expit(_gaps(abilities))
        weights = games * chances * chances.swapaxes(1, 2)
        # Adding 1 throughout pins the mean, which the likelihood leaves free.
        curvature = np.eye(len(start)) * (weights.sum(axis=2, keepdims=True) + 1e-10) - weights + 1
        step = np.linalg.solve(curvature, (wins - games * chances).sum(axis=2, keepdims=True))[:, :, 0]
        longest = np.ptp(step, axis=1, keepdims=True)
        abilities += step / np.maximum(longest, 1)
        if longest.max() < 1e-4:
            break
    return abilities


def _flattening(abilities: Floats, sums: _Sums) -> Floats:
    """How far the logit of a score on many tasks moves for one logit of ability.

    It is under 1, the more so the more tasks differ in difficulty. It is the slope, by weighted least
    squares, of each pair's gap on their shared tasks against their gap in ability.
    """
    own = np.divide(sums.scores, sums.shared, out=np.full_like(sums.scores, 0.5), where=sums.shared > 0)
    logits, middle, gaps = (
        scipy.special.logit(own.clip(1e-12, 1 - 1e-12)),
        (own + own.swapaxes(1, 2)) / 2,
        _gaps(abilities),
    )
    weighted = sums.shared * middle * (1 - middle) * gaps
    seen = (weighted * (logits - logits.swapaxes(1, 2))).sum(axis=(1, 2))
    return np.asarray((seen / ((weighted * gaps).sum(axis=(1, 2)) + 1e-12)).clip(0.01, 1))


def _scores(logits: Floats, sums: _Sums, ends: Floats) -> Floats:
    """Shifted, by bisection, until they predict the points that were in fact earned.

    `ends` are the weights of a made-up pass and a made-up failure.
    """
    target = (sums.earned + ends[0]) / (sums.offered.sum(axis=1) + ends.sum(axis=0))
    shares = sums.offered / sums.offered.sum(axis=1, keepdims=True)
    shift = np.zeros(len(logits))
    for step in 32 * 0.5 ** np.arange(36):
        shift += step * np.sign(target - (shares * scipy.special.expit(logits + shift[:, None])).sum(axis=1))
    return np.asarray(scipy.special.expit(logits + shift[:, None]))
