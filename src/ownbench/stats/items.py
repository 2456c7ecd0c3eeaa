"""What the pattern of right and wrong answers says about one task."""

from typing import NamedTuple

import numpy as np
import scipy

from ownbench.stats.intervals import Floats

_STEP = 0.1
"""Strengths are rounded to this many logits, so that their sums can be counted exactly."""
_SUREST = 0.9
"""Models go wrong together, so none is trusted more than this as a witness."""


class Consensus(NamedTuple):
    by_guessing: float
    """At most this chance that so many would give one wrong answer, if none of them knew."""
    odds: float
    """How many times likelier the votes are if the key is wrong than if it is right."""


def rates_without(scores: Floats) -> Floats:
    """Each model's mean score on all other tasks, for each task. Rows are models, and NaN is not tried.

    It is adjusted for how hard the model's own tasks were, and drawn towards a half by two pseudo-tasks.
    """
    tried = ~np.isnan(scores)
    given = np.where(tried, scores, 0.0)
    means = given.sum(axis=0) / np.maximum(tried.sum(axis=0), 1)
    used = tried.any(axis=0)
    overall = (means.sum() - means) / np.maximum(used.sum() - used, 1)
    lead = np.where(tried, given - means, 0.0)
    others = tried.sum(axis=1, keepdims=True) - tried
    total = lead.sum(axis=1, keepdims=True) - lead + overall * others
    return np.asarray((np.clip(total, 0, others) + 1) / (others + 2))


def inversion_p(rates: Floats, passed: Floats, choices: int = 0) -> float:
    """The chance that the models which pass are as weak as these or weaker, given how many pass.

    It is the exact conditional test of the Rasch model, in which the task's difficulty cancels. On a task
    with choices it adds the chance that the task is beyond them all, and that these guessed right.
    """
    strengths = scipy.special.logit(rates)
    steps = np.rint((strengths - strengths.min()) / _STEP).astype(int)
    count, observed = int(passed.sum()), int(steps[passed > 0].sum())
    ways = np.zeros((count + 1, int(np.sort(steps)[::-1][:count].sum()) + 1))
    ways[0, 0] = 1
    for step in steps[steps < ways.shape[1]]:
        ways[1:, step:] += ways[:-1, : ways.shape[1] - step].copy()
    sums = np.flatnonzero(ways[count])
    weights = ways[count, sums] * np.exp((sums - sums[-1]) * _STEP)
    p_value = weights[sums <= observed].sum() / weights.sum()
    if choices > 1:
        luck = 1 / choices
        beyond_all = min(1.0, (1 - rates.max()) / (1 - luck))
        lucky = luck**count * (1 - luck) ** (len(rates) - count) * ways[count, : observed + 1].sum()
        p_value += beyond_all * lucky
    return min(1.0, float(p_value))


def consensus(agreeing: Floats, for_key: Floats, voters: int, coincidence: float) -> Consensus:
    """Weigh the models that give one other answer against those that give the key, by their usual accuracy.

    `coincidence` is the chance that a wrong answer is this one: 1 on two choices, and a third on four.
    """

    def weight(rates: Floats) -> float:
        trusted = np.minimum(rates, _SUREST)
        return float(np.log(np.maximum(trusted / ((1 - trusted) * coincidence), 1)).sum())

    guess = coincidence / (1 + coincidence)
    by_guessing = min(1.0, float(scipy.special.bdtrc(len(agreeing) - 1, voters, guess)) / coincidence)
    return Consensus(by_guessing, coincidence * float(np.exp(min(weight(agreeing) - weight(for_key), 50))))
