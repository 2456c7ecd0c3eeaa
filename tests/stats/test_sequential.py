import numpy as np
import pytest

from ownbench.stats import Evidence, Floats, cut_off, paired, shares, stop_of, until_decided
from ownbench.stats.sequential import confidence_sequence, e_values


def passes(generator: np.random.Generator, rates: Floats) -> Floats:
    return (generator.random(len(rates)) < rates).astype(float)


def test_an_e_value_is_the_mean_wealth_of_six_bets() -> None:
    fractions = np.array([0.1, 0.2, 0.4, 0.6, 0.8, 0.95])
    expected = [((1 + side * fractions) ** 2 * (1 - side * fractions / 2)).mean() for side in (1, -1)]
    assert e_values(np.array([1, 0, -0.5, 1]))[-1] == pytest.approx(expected)


def test_ten_straight_wins_are_the_soonest_stop() -> None:
    assert [stop_of(np.ones(9)), stop_of(np.ones(50)), stop_of(-np.ones(5000))] == [None, 10, 10]


def test_evidence_taken_task_by_task_stops_at_the_same_place() -> None:
    stakes = np.random.default_rng(1).choice([-1, 0, 0.5, 1], 400)
    evidence = Evidence()
    while not evidence.suffices:
        evidence = evidence.after(stakes[evidence.tasks])
    assert evidence.tasks == stop_of(stakes)


def test_a_sequence_that_never_stops_is_tested_at_four_percent() -> None:
    first, second, points = np.array([1.0, 0, 1, 1] * 8), np.array([0.0, 1, 1, 0] * 8), np.ones(32)
    fixed = paired(first, second, points, graded=False, alpha=0.04)
    test = until_decided(first, second, points, graded=False)
    assert (test.interval, test.p_value) == (
        pytest.approx(fixed.interval),
        pytest.approx(fixed.p_value + 0.01),
    )


def test_a_sequence_cut_off_short_of_the_stop_names_no_winner() -> None:
    differences = np.array([1.0] * 9 + [0] * 5)
    assert confidence_sequence(differences, np.ones(14))[0] > 0
    test = cut_off(differences, np.ones(14))
    assert (test.decided, test.interval[0], test.p_value > 0.05) == (False, 0, True)


def test_many_light_wins_do_not_outweigh_as_many_points_of_heavy_losses() -> None:
    generator, stops = np.random.default_rng(0), 0
    for _ in range(200):
        heavy = generator.random(300) < 0.2
        stops += stop_of(np.where(heavy, -1, 1) * shares(np.where(heavy, 4.0, 1.0))) is not None
    assert stops <= 5


def test_the_interval_at_the_stop_holds_the_true_gap_and_most_tasks_are_saved() -> None:
    generator, ones = np.random.default_rng(0), np.ones(1319)
    tests = [
        until_decided(passes(generator, ones * 0.7), passes(generator, ones * 0.5), ones, graded=False)
        for _ in range(100)
    ]
    assert all(test.decided and test.interval[0] > 0 for test in tests)
    assert sum(test.interval[0] <= 0.2 <= test.interval[1] for test in tests) >= 95
    assert np.median([test.tasks for test in tests]) < 0.15 * 1319
