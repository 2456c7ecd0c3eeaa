import json
import random
from itertools import permutations

import pytest

from tests.graders.table.tables import PLOT, PLOT_OPTIONS, graded, loaded, plot_rows


@pytest.fixture
def task(project):
    return loaded(project, PLOT, **PLOT_OPTIONS, relabel="arm", extra_row_penalty=0.05)


def labelled(*labels):
    return json.dumps([row | {"arm": label} for row, label in zip(plot_rows(), labels, strict=True)])


@pytest.mark.parametrize("labels", ["1212", "2121", "NSNS", "2323"])
def test_any_consistent_labels_earn_full_marks(task, labels):
    assert graded(task, labelled(*labels)).table.perfect


def test_a_wrong_match_across_years_still_costs(task):
    assert graded(task, labelled(*"abba")).score == 8 / 12


def test_labels_that_are_never_matched_across_years_are_invented_rows(task):
    table = graded(task, labelled(*"abcd")).table
    assert (table.found, table.invented) == (2, 2)


def test_labels_stay_where_no_others_fit_better(task):
    blank = [{"year": row["year"], "arm": row["arm"]} for row in reversed(plot_rows())]
    assert graded(task, json.dumps(blank)).details["relabelled"] == []
    assert graded(task, labelled(*"1x1x")).details["relabelled"][0] == {
        "row": {"year": "2023", "arm": "2"},
        "given": "x",
    }


def test_labels_can_start_afresh_for_each_plant(project):
    truth, reply = "plant,arm,x\nA,1,5\nA,2,6\nB,1,7\nB,2,8", "plant,arm,x\nA,1,5\nA,2,6\nB,2,7\nB,1,8"
    options = {"key": ["plant", "arm"], "relabel": "arm"}
    assert graded(loaded(project, truth, **options), reply).score == 0.5
    assert graded(loaded(project, truth, **options, relabel_within="plant"), reply).score == 1


def test_a_flood_of_labels_scores_nothing_and_says_why(task):
    verdict = graded(task, json.dumps([{"year": 2023, "arm": n} for n in range(1100)]))
    assert (verdict.score, verdict.table.readable) == (0, False)
    assert verdict.reason.startswith("the reply has 1,100 labels")


@pytest.mark.parametrize("seed", range(12))
def test_no_other_labelling_scores_higher(project, seed):
    chance = random.Random(seed)

    def rows(labels):
        return [
            {"year": year, "arm": arm, "x": chance.randrange(4), "y": chance.choice(["p", "q", None])}
            for year in (1, 2, 3)
            for arm in labels
            if chance.random() < 0.8
        ]

    truth, given = json.dumps(rows("123")), rows("abcd"[: 2 + seed % 3])
    options = {"truth": "truth.json", "key": ["year", "arm"], "extra_row_penalty": 0.02}
    options["columns"] = {"x": {"tolerance": 1, "circular": 4}}
    by_key = loaded(project, truth, **options)
    best = max(
        graded(by_key, json.dumps([row | {"arm": order["abcd".index(row["arm"])]} for row in given])).score
        for order in permutations("1234")
    )
    assert graded(loaded(project, **options, relabel="arm"), json.dumps(given)).score == pytest.approx(best)
