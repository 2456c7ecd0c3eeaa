import pytest

import ownbench
from tests.support.boards import import_scores
from tests.support.project import add_up, sums

DYNAMIC = "report", "--points", "dynamic"


def points(report):
    return [task["points"] for task in report["dynamic_points"]["tasks"]]


def test_a_task_counts_for_more_the_fewer_solve_it(project):
    import_scores(
        project, {"a": [1, 1, 0, 1], "b": [1, 0, 0, None], "c": [1, 0.5, 0, 0.5]}, points=[2, 1, 4, 1]
    )
    report = project.json(*DYNAMIC)
    assert points(report) == pytest.approx([1, 1, 6, 0.75])
    best = report["configs"][0]
    assert (best["points"], best["max_points"], best["score"]) == pytest.approx((2.75, 8.75, 2.75 / 8.75))
    assert report["dynamic_points"]["written_scores"]["a"] == project.standings("report")["a"]["score"] == 0.5
    assert points(project.json(*DYNAMIC, "--strength", 0.25)) == pytest.approx([1.5, 1, 5, 0.875])
    assert "| t2 | 0.0% | 3 | 4 | 6 |" in project.cli(*DYNAMIC, "--markdown").stdout


def test_solving_what_others_cannot_can_change_the_order(project):
    common = {name: [1, 1, 1, 0, 0] for name in "abcd"}
    import_scores(project, common | {"rare": [0, 0, 0, 1, 1]})
    assert (ownbench.report()["rare"].rank, ownbench.report(points="dynamic")["rare"].rank) == (5, 1)


def test_baselines_and_hidden_rows_move_no_points_and_nothing_is_asked_again(project, server):
    server.script = lambda request: add_up(request) if request.model == "good" else "1"
    project.configure(good=server.config("openai-compatible/good", tags=["open"]), bad=server.config())
    project.write("suite.yaml", sums(2))
    project.cli("run", "suite.yaml", "-c", "good", "-c", "bad", "-c", "nothing")
    assert points(project.json(*DYNAMIC)) == points(project.json(*DYNAMIC, "--tag", "open")) == [0.5, 1]
    assert project.json("run", "suite.yaml")["ending"]["new_trials"] == 0


def test_a_strength_needs_dynamic_points_and_must_leave_every_task_some(project):
    import_scores(project, {"a": [1, 0]})
    assert "Add --points dynamic" in project.refusal("report", "--strength", 0.3)
    for strength in (1, -0.1, "nan"):
        assert "from 0 to under 1" in project.refusal(*DYNAMIC, "--strength", strength)
