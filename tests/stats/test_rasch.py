from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from ownbench import stats

ABILITIES = np.array([0.6, -0.9, 0.9, -0.6])


def staggered(dice, size):
    """Each runs `size` tasks, of which a fifth are new, and harder. It gives chances, scores and points."""
    step = size // 5
    total = size + 3 * step
    chances = expit(ABILITIES[:, None] - dice.normal(np.linspace(-1.5, 1.5, total), 1.2))
    means = np.full(chances.shape, np.nan)
    for row in range(4):
        ran = slice(row * step, row * step + size)
        means[row, ran] = dice.binomial(1, chances[row, ran])
    return chances, means, (np.arange(total) >= 3 * step).astype(float)


def exact_abilities(means):
    """Full conditional likelihood: of all who could have been a task's passers, the chance of just these."""
    patterns, counts = np.unique(np.nan_to_num(means, nan=-1).T, axis=0, return_counts=True)

    def loss(abilities):
        total = abilities.sum() ** 2
        for pattern, count in zip(patterns, counts, strict=True):
            passers = abilities[pattern == 1]
            could = [sum(each) for each in combinations(abilities[pattern >= 0], len(passers))]
            total += count * (np.logaddexp.reduce(could) - passers.sum())
        return total

    return minimize(loss, np.zeros(len(means))).x


def test_abilities_are_those_of_the_full_conditional_likelihood():
    _, means, points = staggered(np.random.default_rng(0), 4000)
    found = [each.ability for each in stats.rasch_scale(means, points).placed]
    assert found == pytest.approx(exact_abilities(means), abs=0.02)
    assert found == pytest.approx(ABILITIES, abs=0.1)


def test_the_gap_between_two_is_the_log_odds_of_their_disagreements():
    means = np.array([[1] * 12 + [0] * 3 + [1, 0] * 9, [0] * 12 + [1] * 3 + [1, 0] * 9], dtype=float)
    first, second = stats.rasch_scale(means, np.ones(33)).placed
    assert first.ability - second.ability == pytest.approx(np.log(12.5 / 3.5), abs=1e-6)
    assert (first.score, second.score) == pytest.approx(means.mean(axis=1), abs=0.01)


def test_intervals_hold_the_truth_and_are_no_wider_than_twice_what_that_takes():
    dice, errors, held, widths = np.random.default_rng(0), [], [], []
    for _ in range(50):
        chances, means, points = staggered(dice, 80)
        truths, placed = chances[:, points > 0].mean(axis=1), stats.rasch_scale(means, points).placed
        for truth, ability, each in zip(truths, ABILITIES, placed, strict=True):
            (low, high), (least, most) = each.interval, each.ability_interval
            held.append([low <= truth <= high, least <= ability <= most])
            errors.append(each.score - truth)
            widths.append(high - low)
    assert np.mean(held, axis=0).min() >= 0.92
    assert abs(np.mean(errors)) < 0.015
    assert np.mean(widths) < 2 * 3.92 * np.std(errors)


def test_two_that_pass_every_shared_task_are_not_told_apart():
    means = np.full((2, 60), np.nan)
    means[0, :40], means[1, 20:] = 1, [1] * 20 + [0] * 20
    old, _ = stats.rasch_scale(means, (np.arange(60) >= 20).astype(float)).placed
    assert old.ability == pytest.approx(0)
    assert old.ability_interval[0] < -1 < 1 < old.ability_interval[1]


@pytest.mark.parametrize(
    ("shared", "is_linked"), [(stats.FEWEST_LINKS - 1, False), (stats.FEWEST_LINKS, True)]
)
def test_a_chain_is_as_long_as_its_steps_share_enough(shared, is_linked):
    means = np.full((3, 100), np.nan)
    means[0, : 30 + shared], means[1, 30:70], means[2, 55:] = 0.7, 0.5, 0.3
    scale = stats.rasch_scale(means, (np.arange(100) >= 55).astype(float))
    assert [each is not None for each in scale.placed] == [is_linked, True, True]
    assert scale.links[0] == shared
