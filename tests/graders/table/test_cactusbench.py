"""CactusBench's published truths, and its own scorer as an oracle."""

import json
import os
import random
import subprocess

import pytest

from tests.graders.table.tables import graded, loaded
from tests.support.project import public_data

OPTIONS = {
    "key": ["year", "arm"],
    "columns": {"direction": {"tolerance": 1, "circular": 360}}
    | {name: {"tolerance": 0.011} for name in "ABCDE"},
    "extra_row_penalty": 0.05,
}
SHORT = {"key": ["year", "arm"], "columns": {"direction": {"circular": 360}}, "extra_row_penalty": 0.05}


def truths():
    return sorted(public_data("cactusbench/truth").glob("*.json"))


def test_every_truth_scores_full_marks_against_itself(project):
    tasks = [
        {
            "id": path.stem,
            "prompt": f"Curate {path.stem}.",
            "grader": {"table": {"truth": str(path), **OPTIONS}},
        }
        for path in truths()
    ]
    project.write("suite.yaml", tasks)
    project.cli("run", "suite.yaml", "-c", "reference", "-c", "nothing")
    scores = [(trial["config"], trial["score"]) for trial in project.exported("--format", "jsonl")]
    assert sorted(scores) == [("nothing", 0)] * 46 + [("reference", 1)] * 46


def test_a_truth_file_handed_in_as_it_is_scores_full_marks(project):
    for path in truths():
        assert graded(loaded(project, truth=str(path), **OPTIONS), path.read_text()).score == 1


def its_scorer():
    if not (clone := os.environ.get("CACTUSBENCH_GIT_DIR")):
        pytest.skip("CACTUSBENCH_GIT_DIR does not name the .git of a clone of typhamswann/cactusbench")
    show = ["git", "--git-dir", clone, "show", "9c909cb:tasks/15-100/grade/score.py"]
    scorer = {"__name__": "score"}
    exec(subprocess.run(show, capture_output=True, check=True).stdout, scorer)
    return scorer


def damaged(truth, chance):
    rows = []
    for row in truth["truth_rows"]:
        row = {name: chance.choice(cell) if isinstance(cell, list) else cell for name, cell in row.items()}
        for name in "ABCDE":
            near = round((row[name] or 0) + chance.choice([-0.02, -0.01, 0.005, 0.01, 0.012, 1]), 3)
            row[name] = chance.choice([row[name]] * 5 + [near, str(near), None, "", 0, "unclear"])
        row["direction"] += chance.choice([0, 0, 0, 1, -1, 2, 360, -359, 180])
        row["note"] = chance.choice([row["note"]] * 3 + [f"{row['note'].upper()}!", "", None, "broken"])
        row["saguaro_id"] = chance.choice(
            [row["saguaro_id"]] * 5 + ["9-9", row["saguaro_id"].replace("-", "-0")]
        )
        row["arm"] = chance.choice([row["arm"], int(row["arm"]), f"0{row['arm']}"])
        rows += [row] * (chance.random() < 0.85)
    first = truth["truth_rows"][0]
    rows += [first | {"arm": str(50 + n), "note": ""} for n in range(chance.choice([0, 0, 1, 3, 14]))]
    chance.shuffle(rows)
    return rows


def without_shared_directions(truth):
    """That scorer tries every order of a year's arms that face one way. Whole turns tell them apart."""
    rows = [row | {"direction": row["direction"] + 720 * n} for n, row in enumerate(truth["truth_rows"])]
    return truth | {"truth_rows": rows}


@pytest.mark.parametrize("options", [OPTIONS, SHORT])
def test_damaged_copies_score_as_under_its_own_scorer(project, options):
    scorer, chance, scores = its_scorer(), random.Random(5), set()
    for path in truths():
        truth, task = json.loads(path.read_text()), loaded(project, truth=str(path), **options)
        for _ in range(5):
            reply = json.dumps(damaged(truth, chance))
            rows, _ = scorer["parse_submission"](reply)
            theirs = scorer["cell_accuracy_reward"](rows, without_shared_directions(truth))
            assert graded(task, reply).score == pytest.approx(theirs["cell_accuracy_reward"], abs=1e-6), reply
            scores.add(theirs["cell_accuracy_reward"])
    assert len(scores) > 50
