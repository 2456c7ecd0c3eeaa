import pytest

GRADING = {"commands": ["grep -q -- '- discount' cart.py"], "hidden_tests": None}


@pytest.fixture
def record(shop, project):
    shop.task(GRADING, setup=None, must_pass=True)
    return lambda *told: project.cli("record", "discount", "-c", "ide", "--diff", "evals/refs/1.patch", *told)


def test_every_recorded_attempt_is_held_to_the_limits(project, record):
    record("--cost", 0.5)
    assert project.json("gate", "--max-cost", 1, "--max-hard-fails", 0)["score"] == 1
    record("--hard-fail", "it said tests ran")
    checks = project.json("gate", "--max-cost", 1, "--max-hard-fails", 0, status=1)["checks"]
    assert [each["status"] for each in checks] == ["pass", "fail", "unknown", "fail"]
    assert "Give each trial's cost" in checks[2]["reason"]


def test_a_recorded_attempt_is_out_of_date_once_its_task_changes(shop, project, record):
    record()
    shop.task(GRADING | {"commands": ["grep -q -- '- disc' cart.py"]}, setup=None, must_pass=True)
    assert "ownbench grade" in project.json("gate", status=3)["checks"][0]["reason"]
    project.cli("grade")
    project.cli("gate")
    shop.task(GRADING, setup=None, must_pass=True, prompt="Totals are wrong.")
    assert "ownbench record" in project.json("gate", status=3)["checks"][0]["reason"]


def test_recording_one_task_leaves_the_others_attempts_due(shop, project, record):
    other = (project.root / "evals/tasks/discount.yaml").read_text().replace("id: discount", "id: other")
    other = other.replace("must_pass: true", "").replace("Fix it.", "Mend it.")
    project.write("evals/tasks/other.yaml", other)
    project.cli("record", "other", "-c", "ide", "--diff", project.write("none.diff", ""))
    record()
    assert project.json("gate", "--min-score", 80, status=1)["score"] == 0.5
    project.write("evals/tasks/other.yaml", other.replace("Mend it.", "Mend it now."))
    assert project.json("gate", "--min-score", 80, status=3)["checks"][0]["tasks"] == ["other"]
