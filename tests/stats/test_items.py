from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from ownbench.stats.items import consensus, inversion_p, rates_without


def test_the_inversion_test_agrees_with_counting_every_pattern():
    strengths = np.array([-1.5, -0.4, 0.0, 0.3, 1.2, 2.0])
    for count in range(1, 6):
        patterns = list(combinations(range(6), count))
        sums = np.array([strengths[list(each)].sum() for each in patterns])
        for pattern, total in zip(patterns, sums, strict=True):
            exact = np.exp(sums[sums <= total + 1e-9]).sum() / np.exp(sums).sum()
            assert inversion_p(expit(strengths), np.isin(range(6), pattern) * 1.0) == pytest.approx(exact)


def test_weak_models_may_have_guessed_a_choice():
    rates, passed = np.array([0.5, 0.55, 0.9, 0.95]), np.array([1.0, 1, 0, 0])
    assert inversion_p(rates, passed, 2) > inversion_p(rates, passed) + 0.005


def test_a_models_strength_leaves_out_the_task_itself():
    scores = np.array([[1.0, 1, 0, 1], [0, 1, 0, 0]])
    flipped = scores.copy()
    flipped[:, 0] = [0, 1]
    assert rates_without(scores)[:, 0] == pytest.approx([3 / 5, 2 / 5])
    assert rates_without(flipped)[:, 0] == pytest.approx([3 / 5, 2 / 5])


def test_agreement_among_guessers_is_no_evidence():
    found = consensus(np.full(3, 0.25), np.array([]), 3, 1 / 3)
    assert found.by_guessing == pytest.approx(3 / 64)
    assert found.odds < 1
