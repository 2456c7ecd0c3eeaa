import csv
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ownbench.stats.bradley_terry import ELO, PRIOR, bradley_terry
from tests.support.project import public_data


def fitted(sides, votes):
    """Each vote is the two sides, what the first won, and the task."""
    table = np.array(votes, dtype=float)
    return bradley_terry(sides, table[:, :2].astype(int), table[:, 2], table[:, 3].astype(int))


def width(estimate):
    return estimate.interval[1] - estimate.interval[0]


def test_ratings_are_where_a_general_optimiser_finds_the_posterior_highest():
    generator = np.random.default_rng(0)
    pairs = np.array([generator.choice(4, 2, replace=False) for _ in range(120)])
    won, edges = generator.choice([0, 0.5, 1], 120, p=[0.2, 0.2, 0.6]), generator.normal(size=(120, 2))

    def loss(terms):
        odds = terms[pairs[:, 0]] - terms[pairs[:, 1]] + edges @ terms[4:]
        return terms @ terms / 2 / PRIOR**2 - won @ log_expit(odds) - (1 - won) @ log_expit(-odds)

    ratings, best = bradley_terry(4, pairs, won, np.arange(120), edges), minimize(loss, np.zeros(6)).x
    assert [ratings.rating(side).value for side in range(4)] == pytest.approx(1000 + ELO * best[:4], abs=0.01)
    assert [ratings.effect(at).value for at in range(2)] == pytest.approx(ELO * best[4:], abs=0.01)


def test_two_sides_get_the_textbook_log_odds_and_its_standard_error_with_ties_as_halves():
    results = [1] * 600 + [0.5] * 300 + [0] * 100
    lead = fitted(2, [(0, 1, won, task) for task, won in enumerate(results)]).lead(0, 1)
    assert lead.value == pytest.approx(400 * np.log10(750 / 250), abs=0.2)
    assert width(lead) == pytest.approx(2 * 1.96 * ELO * np.sqrt(1 / 750 + 1 / 250), abs=0.1)


def test_a_clean_sweep_is_finite_and_is_clear_only_once_it_is_long():
    short, long = (fitted(2, [(0, 1, 1, task) for task in range(tasks)]).lead(0, 1) for tasks in (3, 30))
    assert 0 < short.value < long.value < 1000
    assert (short.is_clear, long.is_clear) == (False, True)


def test_a_crowd_that_agrees_on_three_tasks_shows_no_more_than_one_voter():
    votes = [(0, 1, 1, task) for task in range(3)]
    crowd = fitted(2, votes * 20 + [(1, 0, 0, task) for task in range(3)] * 20)
    assert crowd.lead(0, 1).interval == pytest.approx(fitted(2, votes).lead(0, 1).interval)


def test_sides_that_no_chain_of_votes_joins_are_rated_in_groups_of_their_own():
    ratings = fitted(6, [(3, 4, 1, 0), (1, 2, 1, 0), (0, 4, 0.5, 1)])
    assert ratings.groups.tolist() == [0, 1, 1, 0, 0, 5]
    assert ratings.rating(1).value + ratings.rating(2).value == pytest.approx(2000)


def test_intervals_hold_when_one_good_answer_wins_all_of_a_tasks_votes():
    generator, sides, tasks = np.random.default_rng(1), 8, 25
    pairs = np.tile(list(combinations(range(sides), 2)), (tasks, 1))
    owners = np.arange(tasks).repeat(len(pairs) // tasks)
    held = []
    for _ in range(60):
        merit = generator.normal(size=(tasks, sides))
        won = (merit[owners, pairs[:, 0]] > merit[owners, pairs[:, 1]]).astype(float)
        ratings = bradley_terry(sides, pairs, won, owners)
        held += [low < 1000 < high for _, (low, high) in map(ratings.rating, range(sides))]
    assert 0.93 <= np.mean(held) <= 0.99


def test_the_control_takes_away_a_lead_that_came_from_a_taste_for_length():
    generator, votes = np.random.default_rng(2), 1500
    pairs, longer = np.tile([0, 1], (votes, 1)), generator.normal(1, 1, (votes, 1))
    won = (generator.random(votes) < expit(longer[:, 0])).astype(float)
    plain, controlled = (bradley_terry(2, pairs, won, np.arange(votes), each) for each in (None, longer))
    assert plain.lead(0, 1).interval[0] > 100
    assert not controlled.lead(0, 1).is_clear
    low, high = controlled.effect(0).interval
    assert 100 < low < ELO < high


def test_pandalms_annotators_put_llama_first_and_cerebras_last():
    with (public_data("pandalm") / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    names = sorted({row[side] for row in rows for side in ("model_1", "model_2")})
    worth = {"1": 1, "0": 0.5, "2": 0}
    votes = [
        (names.index(row["model_1"]), names.index(row["model_2"]), worth[row[f"annotator{n}"]], row["idx"])
        for row in rows
        for n in (1, 2, 3)
    ]
    ratings = fitted(len(names), votes)
    first, second, *_, last = sorted(range(len(names)), key=lambda side: -ratings.rating(side).value)
    assert (names[first], names[last]) == ("llama-7b", "cerebras-gpt-6.7B")
    assert ratings.lead(first, second).is_clear
