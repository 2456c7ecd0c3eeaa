import numpy as np
import pytest
from scipy import stats

from ownbench.stats.unpaired import unpaired


def test_it_is_welchs_test_with_a_pass_and_a_fail_added_to_each_group():
    first, second = [1, 1, 0.5, 1, 0, 1, 1], [0, 0.25, 1, 0, 0, 0, 1, 0, 0, 0.5]
    welch = stats.ttest_ind([*first, 0, 1], [*second, 0, 1], equal_var=False)
    found = unpaired(np.array(first), np.array(second))
    assert found.difference == pytest.approx(np.mean(first) - np.mean(second))
    assert found.interval == pytest.approx(tuple(welch.confidence_interval()))
    assert found.p_value == pytest.approx(welch.pvalue)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_a_small_group_gives_few_false_gaps(rate):
    def passes(count, size):
        return (np.arange(size) < count).astype(float)

    chances = np.outer(stats.binom.pmf(range(4), 3, rate), stats.binom.pmf(range(31), 30, rate))
    wrong = [[unpaired(passes(a, 3), passes(b, 30)).p_value < 0.05 for b in range(31)] for a in range(4)]
    assert chances[np.array(wrong)].sum() < 0.05
