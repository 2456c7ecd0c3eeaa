import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ownbench import stats


def interval(scores, points=None):
    return stats.beta_interval(np.array(scores, float), np.array(points or [1] * len(scores), float))


@pytest.mark.parametrize(
    ("right", "tasks", "expected"), [(0, 25, (0, 0.137)), (17, 20, (0.621, 0.968)), (5, 5, (0.478, 1))]
)
def test_the_well_known_intervals(right, tasks, expected):
    assert interval([1] * right + [0] * (tasks - right)) == pytest.approx(expected, abs=5e-4)


def test_task_means_between_zero_and_one():
    assert interval([1, 1, 1, 2 / 3, 1 / 3, 0, 0, 0, 1, 1]) == pytest.approx((0.28601, 0.85974), abs=5e-6)


@given(st.integers(0, 200), st.integers(0, 200))
def test_one_attempt_and_equal_points_is_clopper_pearson(right, wrong):
    exact = binomtest(right, right + wrong + 1).proportion_ci(method="exact")
    assert interval([1] * right + [0] * (wrong + 1)) == pytest.approx((exact.low, exact.high), abs=1e-8)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.01, 1000)), min_size=1, max_size=40))
def test_an_interval_has_width_and_holds_its_score(tasks):
    scores, points = map(np.array, zip(*tasks, strict=True))
    low, high = stats.beta_interval(scores, points)
    assert 0 <= low <= stats.weighted_mean(scores, points) + 1e-9 <= high + 2e-9
    assert low < high <= 1


def test_a_heavy_task_widens_the_interval():
    low, high = interval([1, 0] * 10)
    heavy_low, heavy_high = interval([1, 0] * 10, [10, 10] + [1] * 18)
    assert heavy_low < low < high < heavy_high


def test_the_bootstrap_is_seeded_and_near_the_normal_interval():
    scores, points = np.array([1.0, 0.0] * 200), np.ones(400)
    assert stats.bootstrap_interval(scores, points) == stats.bootstrap_interval(scores, points)
    assert stats.bootstrap_interval(scores, points) == pytest.approx((0.451, 0.549), abs=0.006)


def test_the_bootstrap_never_has_zero_width():
    assert stats.bootstrap_interval(np.ones(5), np.ones(5)) == pytest.approx((0.478, 1), abs=5e-4)
