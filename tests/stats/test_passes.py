from math import comb

import numpy as np
import pytest

from ownbench import stats


def test_three_passes_in_four_attempts():
    passes, attempts = np.array([3.0]), np.array([4.0])
    assert stats.pass_hat(passes, attempts, 2) == pytest.approx([0.5])
    assert stats.pass_at(passes, attempts, 2) == pytest.approx([1.0])


@pytest.mark.parametrize("k", [1, 2, 5, 8])
def test_both_equal_their_binomial_forms(k):
    passes, attempts = np.arange(9.0), np.full(9, 8.0)
    assert stats.pass_hat(passes, attempts, k) == pytest.approx([comb(s, k) / comb(8, k) for s in range(9)])
    assert stats.pass_at(passes, attempts, k) == pytest.approx(
        [1 - comb(8 - s, k) / comb(8, k) for s in range(9)]
    )
