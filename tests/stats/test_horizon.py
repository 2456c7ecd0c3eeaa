import numpy as np
import pytest
from scipy.optimize import minimize

from ownbench import stats
from ownbench.stats.horizon import PENALTY
from tests.support.horizons import recovery, simulated_suite

SUITES = {
    "noisy": simulated_suite(np.random.default_rng(0), 40, 3),
    "split cleanly": (np.array([1.0, 2, 4, 60, 120, 480]), np.array([1.0, 1, 1, 0, 0, 0])),
    "one pass": (np.geomspace(0.01, 1e5, 200), np.eye(200)[3]),
    "rising": (np.array([1.0, 5, 30, 60]), np.array([0, 0.5, 0.5, 1])),
}


@pytest.mark.parametrize(("minutes", "rates"), SUITES.values(), ids=SUITES)
def test_the_curve_is_the_one_that_a_general_optimiser_finds(minutes, rates):
    def loss(curve):
        odds = curve[0] + curve[1] * np.log2(minutes)
        return (np.logaddexp(0, odds) - rates * odds).mean() + PENALTY / 2 * curve[1] ** 2

    best = minimize(loss, [0, 0], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-15})
    assert stats.success_curve(minutes, rates) == pytest.approx(best.x, rel=1e-4)


def test_a_large_suite_gives_back_both_of_its_horizons():
    minutes, rates = simulated_suite(np.random.default_rng(0), 20_000, 3, horizon=30, slope=-0.8)
    half, most = stats.time_horizons(minutes, rates, [0.5, 0.8])
    assert (half.minutes, most.minutes) == pytest.approx((30, 30 * 2 ** (-np.log(4) / 0.8)), rel=0.05)
    assert 0.9 * half.minutes < half.low < half.minutes < half.high < 1.1 * half.minutes


def test_small_suites_centre_on_the_known_horizon_and_their_intervals_hold_it():
    found = recovery(tasks=50, attempts=3, suites=40)
    assert found.median_minutes == pytest.approx(30, rel=0.15)
    assert found.coverage >= 0.85


def test_a_curve_that_often_fails_to_fall_has_no_bounds():
    (found,) = stats.time_horizons(np.array([1.0, 2, 4, 8, 16]), np.array([1.0, 0, 1, 0, 0]), [0.5])
    assert found.minutes
    assert (found.low, found.high) == (None, None)
