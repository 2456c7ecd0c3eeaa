import numpy as np
import pytest

from ownbench.stats.agreement import cohen_kappa, krippendorff_alpha
from ownbench.stats.bias import effect

NONE = np.nan


def test_kappa_is_agreement_beyond_chance():
    first, second = np.repeat([[1.0, 1], [1, 0], [0, 1], [0, 0], [NONE, 1]], [20, 5, 10, 15, 9], axis=0).T
    assert cohen_kappa(first, second).value == pytest.approx((0.7 - 0.5) / (1 - 0.5))


def test_both_coefficients_follow_their_definitions_on_gappy_points():
    generator = np.random.default_rng(0)
    ratings = (generator.integers(8, size=(30, 1)) + generator.integers(3, size=(30, 3))).astype(float)
    one, other = ratings[:, 0], ratings[:, 1]
    by_chance = ((one[:, None] - other) ** 2).mean()
    assert cohen_kappa(one, other, "points").value == pytest.approx(
        1 - ((one - other) ** 2).mean() / by_chance
    )

    ratings[generator.random(ratings.shape) < 0.3] = NONE
    units = [given for row in ratings if len(given := row[~np.isnan(row)]) > 1]
    for scale, distance in (("points", np.square), ("labels", np.bool_)):
        *within, between = [
            distance(each[:, None] - each).sum() / (len(each) - 1) for each in (*units, np.concatenate(units))
        ]
        assert krippendorff_alpha(ratings, scale).value == pytest.approx(1 - sum(within) / between)


@pytest.mark.parametrize("rows", [[[1, 1], [1, 1]], [[1, 2]], [[1, NONE], [NONE, 2], [1, 2]]])
def test_agreement_is_unknown_without_variation_or_common_items(rows):
    ratings = np.array(rows, dtype=float)
    assert cohen_kappa(*ratings.T) is None
    assert krippendorff_alpha(ratings, "points") is None


def test_perfect_agreement_on_a_few_items_proves_little():
    few, many = (cohen_kappa(*[np.arange(size) % 2.0] * 2) for size in (6, 600))
    assert few.value == few.interval[1] == 1
    assert few.interval[0] < 0.3
    assert 0.98 < many.interval[0] < 1


def test_an_effect_is_unknown_when_it_rests_on_too_few_tasks():
    tasks, excess = np.repeat(np.arange(5), 2), np.arange(10.0)
    assert effect(excess, tasks // 3) is None
    assert effect(excess, tasks, (tasks == 0) * 1.0) is None
    low, high = effect(np.zeros(10), tasks).interval
    assert low < -0.1 < 0.1 < high


def test_more_work_on_the_same_tasks_does_not_narrow_an_effect():
    tasks, excess = np.arange(6), np.array([0.0, 3, -2, 1, 4, -1])
    assert effect(excess.repeat(9), tasks.repeat(9)).interval == pytest.approx(effect(excess, tasks).interval)
