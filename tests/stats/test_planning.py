import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import nct, t

from ownbench import stats

variations = st.builds(
    stats.Variation, st.floats(1e-6, 1), st.floats(0, 0.5), st.booleans(), st.floats(0, 0.1)
)


@settings(deadline=None)
@given(variations, st.integers(10, 5000), st.integers(1, 20))
def test_more_tasks_or_attempts_never_detect_less(variation, tasks, attempts):
    now = stats.detectable_gap(variation, tasks, attempts) or 2
    for more in ((tasks + 1, attempts), (tasks, attempts + 1)):
        assert (stats.detectable_gap(variation, *more) or 2) <= now + 1e-12


def test_graded_scores_are_planned_as_a_t_test_is():
    gap = stats.detectable_gap(stats.Variation(0.01, 0, graded=True), 12, 1)
    assert nct.sf(t.ppf(0.975, 11), 11, gap / 0.1 * np.sqrt(12)) == pytest.approx(0.8, abs=0.01)


def test_graded_scores_that_seldom_differ_are_planned_for_the_test_that_they_get():
    differences = np.array([0.01] * 5 + [0.0] * 15)
    assert stats.detectable_gap(stats.observed_variation(differences, None, 1, True), 20, 1) > 0.3


def test_twenty_tasks_that_never_differ_vouch_for_less_than_a_thousand_do():
    small, large = (stats.observed_variation(np.zeros(tasks), None, 1, False) for tasks in (20, 1000))
    assert stats.detectable_gap(small, 1000, 1) == pytest.approx(0.02, abs=0.001)
    assert stats.detectable_gap(large, 1000, 1) == pytest.approx(0.009, abs=0.001)


def test_the_same_graded_gap_on_every_task_promises_no_gap_of_nothing():
    variation = stats.observed_variation(np.full(20, 0.1), None, 1, True)
    assert 0.01 < stats.detectable_gap(variation, 20, 1) < 0.1


def test_a_pilot_that_cannot_resolve_the_variance_between_tasks_promises_no_end_to_what_attempts_buy():
    differences = np.random.default_rng(0).normal(0, 0.1, 20)
    variation = stats.observed_variation(differences, 0.05, 3, True)
    assert variation.between == 0
    assert stats.attempts_needed(variation, 0.02, 20) is None
    assert stats.attempts_needed(variation, 0.05, 20) == 9
