import numpy as np
import pytest

from ownbench import stats


def test_two_runs_of_one_configuration_stay_within_the_noise_95_times_in_100():
    generator = np.random.default_rng(0)
    rates = np.tile(generator.beta(1, 1, (30, 1)), (2, 1))
    weights = np.repeat([1 / 30, -1 / 30], 30)

    def is_within():
        scores = generator.binomial(1, rates, (60, 5))
        noise = stats.repeat_noise(scores.var(axis=1, ddof=1), np.full(60, 5), weights)
        return abs(weights @ scores.mean(axis=1)) <= noise

    assert np.mean([is_within() for _ in range(2000)]) == pytest.approx(0.95, abs=0.015)


def test_a_single_attempt_borrows_the_others_variance_and_cannot_stand_alone():
    weights = np.array([1.0, -1.0])
    assert stats.repeat_noise(np.array([0.5, 0]), np.array([2, 1]), weights) == pytest.approx(
        1.6974, abs=1e-4
    )
    assert stats.repeat_noise(np.zeros(2), np.ones(2), weights) is None
