import pytest

from tests.support.project import add_up, sums

WRONG_EVERY = {"good": 10, "bad": 1, "fair": 5, "best": 100}


@pytest.fixture(autouse=True)
def _stopped(project, server):
    def script(request):
        return add_up(request) if int(add_up(request)) % WRONG_EVERY[request.model] else "no"

    server.script = script
    project.configure(**{name: server.config(f"openai-compatible/{name}") for name in WRONG_EVERY})
    project.write("evals/tasks/sums.yaml", sums(60))
    project.cli("run", "-c", "good", "-c", "bad", "--until-decided", "--seed", 1, "--concurrency", 1)


@pytest.mark.parametrize(("name", "baseline", "status"), [("best", "bad", 0), ("fair", "good", 3)])
def test_a_baseline_that_stopped_early_gets_the_test_that_compare_uses(project, name, baseline, status):
    project.cli("run", "-c", name)
    gated = project.json("gate", "-c", name, "--baseline", baseline, status=status)
    compared = project.json("compare", name, baseline)
    assert compared["method"] == "sequential"
    assert (gated["difference_interval"], gated["p_value"]) == (compared["interval"], compared["p_value"])


def test_it_can_tell_once_the_baseline_has_run_the_rest(project):
    project.cli("run", "-c", "fair")
    gate = ("gate", "-c", "fair", "--baseline", "good")
    assert "Run the rest without --until-decided" in project.json(*gate, status=3)["checks"][1]["reason"]
    project.cli("run", "-c", "good")
    assert project.json(*gate, status=1)["difference"] == pytest.approx(-0.1)


def test_a_stopped_run_is_no_baseline_to_save_until_it_is_complete(project):
    save = ("gate", "-c", "good", "--save-baseline", "base.json")
    assert project.refusal(*save).endswith("biased baseline. Run: ownbench run evals/tasks -c good")
    project.cli("run", "-c", "good")
    project.cli(*save)
    assert (project.root / "base.json").read_text().count('"id"') == 60


def test_spared_tasks_are_not_missing_unless_they_must_pass(project):
    assert "Stopping early spared" in project.json("gate", "-c", "good", "--min-score", 50)["notes"][0]
    asked = {line["task"] for line in project.exported()}
    spared = next(task["id"] for task in sums(60) if task["id"] not in asked)
    project.write("evals/tasks/sums.yaml", [task | {"must_pass": task["id"] == spared} for task in sums(60)])
    assert project.json("gate", "-c", "good", status=3)["checks"][1]["tasks"] == [spared]
