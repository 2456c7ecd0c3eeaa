"""Running again pays only for what is new, and never mixes what differs."""

import asyncio

import pytest

from tests.support.project import add_up, sums
from tests.support.server import Answer, failure


@pytest.fixture(autouse=True)
def _three_sums(project, server):
    server.script = add_up
    project.configure(a=server.config())
    project.write("suite.yaml", sums(3))


@pytest.fixture
def asked(project, server):
    """Run, and count the requests that this took."""

    def run(*arguments, status=0):
        before = len(server.requests)
        project.cli("run", "suite.yaml", *arguments, status=status)
        return len(server.requests) - before

    return run


def test_a_finished_run_asks_nothing_again_and_says_what_it_reused(project, asked):
    assert [asked("--attempts", 3), asked("--attempts", 3)] == [9, 0]
    assert "0 new trials, 9 reused (the oldest is under a minute old)" in project.cli("report").stdout


def test_more_attempts_tasks_or_configurations_pay_for_the_new_ones(project, server, asked):
    assert [asked(), asked("--attempts", 2)] == [3, 3]
    project.write("suite.yaml", sums(4))
    assert asked("--attempts", 2) == 2
    project.configure(a=server.config(), b=server.config(temperature=1))
    assert asked("--attempts", 2) == 8


def test_a_run_shows_the_attempts_it_asked_for_and_the_report_shows_all(project, asked):
    asked("--attempts", 3)
    assert project.standings("run", "suite.yaml")["a"]["trials"] == 3
    assert project.standings("report")["a"]["trials"] == 9


@pytest.mark.parametrize(
    "change", [{"temperature": 0.5}, {"system": "Be brief."}, {"template": "Q: {prompt}"}, {"max_tokens": 9}]
)
def test_a_changed_setting_never_mixes_with_the_old_results(project, server, asked, change):
    asked()
    server.reply_with("-1")
    project.configure(a=server.config(**change))
    assert asked() == 3
    assert project.standings("report")["a"]["score"] == 0


def test_names_prices_and_concurrency_do_not_cost_new_trials(project, server, asked):
    asked()
    project.configure(renamed=server.config(price={"input": 1, "output": 2}, concurrency=1, tags=["x"]))
    project.write("suite.yaml", [task | {"id": f"new-{task['id']}", "category": "c"} for task in sums(3)])
    assert asked() == 0
    assert project.standings("report")["renamed"]["cost_usd"] == pytest.approx(3 * 20e-6)


def test_fixing_a_key_regrades_and_asks_nothing(project, server):
    project.write("suite.yaml", [*sums(2), {"id": "q2", "prompt": "What is 2 + 1?", "answer": 30}])
    assert project.standings("run", "suite.yaml")["a"]["points"] == 2
    project.write("suite.yaml", sums(3))

    assert "The suite has changed" in project.json("report")["notes"][0]
    assert project.standings("grade")["a"]["points"] == 3
    assert len(server.requests) == 3
    assert "has changed" not in project.cli("report").stdout


def test_a_grade_under_an_old_key_is_never_set_beside_one_under_the_new(project, server, asked):
    project.configure(a=server.config(), b=server.config(temperature=1))
    asked("-c", "a")
    project.write("suite.yaml", [*sums(2), {"id": "q2", "prompt": "What is 2 + 1?", "answer": 30}])
    asked("-c", "b")

    assert {name: each["missing"] for name, each in project.standings("report").items()} == {"a": 1, "b": 0}
    assert {name: each["points"] for name, each in project.standings("grade").items()} == {"a": 2, "b": 2}


def test_grading_reads_the_suite_as_the_run_did(project):
    project.write("t.csv", "Body,Gold\nWhat is 1 + 1?,3\n")
    project.cli(
        "run", "t.csv", "--column", "prompt=Body", "--column", "answer=Gold", "-c", "a", "-c", "reference"
    )
    project.write("t.csv", "Body,Gold\nWhat is 1 + 1?,2\n")
    assert [each["score"] for each in project.standings("grade").values()] == [1, 1]


def test_fresh_starts_a_series_that_later_runs_continue(project, server, asked):
    asked()
    server.reply_with("-1")
    assert [asked("--fresh"), asked()] == [3, 0]
    assert project.standings("report")["a"]["score"] == 0
    assert project.sql("SELECT count(*) FROM trials") == [(6,)]


def test_two_tasks_with_one_prompt_each_get_their_own_trial(project, asked):
    project.write("suite.yaml", [{"id": name, "prompt": "What is 1 + 1?", "answer": 2} for name in "xy"])
    assert [asked(), asked()] == [2, 0]


def test_one_setup_under_two_names_is_paid_for_once_and_says_so(project, server):
    project.configure(a=server.config(), b=server.config())
    report = project.json("run", "suite.yaml")
    assert len(server.requests) == 3
    assert [each["trials"] for each in report["configs"]] == [3, 3]
    assert "b is the same setup as a" in report["notes"][0]


def test_errors_are_missing_rather_than_zero_and_are_tried_again(project, server, asked):
    server.script = lambda request: failure(500) if "1 + 1" in request.prompt else add_up(request)
    standing = project.standings("run", "suite.yaml", status=3)["a"]
    assert (standing["score"], standing["tasks"], standing["missing"]) == (1, 2, 1)
    assert [line["outcome"] for line in project.exported()] == ["ok", "error", "ok"]

    server.script = add_up
    assert asked() == 1
    assert [line["outcome"] for line in project.exported()] == ["ok", "ok", "ok"]


def test_timeouts_refusals_and_truncations_count_and_are_never_rolled_again(project, server, asked):
    async def script(request):
        if "0 + 1" in request.prompt:
            await asyncio.Event().wait()
        return Answer("", "refusal") if "1 + 1" in request.prompt else Answer("It is 3, since", "length")

    server.script = script
    project.write("suite.yaml", [sums(1)[0] | {"timeout": 0.3}, *sums(3)[1:]])
    standing = project.standings("run", "suite.yaml")["a"]

    assert [(line["outcome"], line["score"]) for line in project.exported()] == [
        ("timeout", 0),
        ("refused", 0),
        ("truncated", 1),
    ]
    assert [standing[key] for key in ("timeouts", "refused", "truncated", "missing")] == [1, 1, 1, 0]
    assert asked() == 0


def test_a_dry_run_counts_and_prices_without_a_key_a_request_or_a_store(project, server):
    project.configure(a=server.config(price={"input": 0, "output": 10}, max_tokens=100, api_key_env="UNSET"))
    estimate = project.json("run", "suite.yaml", "--attempts", 2, "--dry-run")
    assert (estimate["trials"], estimate["estimated_cost_usd"]) == (6, pytest.approx(6 * 100 * 10e-6))
    assert estimate["configs"][0]["output_tokens"] == 100
    assert not server.requests
    assert not (project.root / ".ownbench").exists()


def test_a_dry_run_goes_by_earlier_trials_and_leaves_unknown_prices_unknown(project, server, asked):
    asked()
    project.configure(a=server.config(price={"input": 0, "output": 10}), b=server.config(temperature=1))
    estimate = project.json("run", "suite.yaml", "--attempts", 2, "--dry-run")
    a, b = estimate["configs"]
    assert (a["trials"], a["reused"], a["estimated_cost_usd"]) == (3, 3, pytest.approx(3 * 5 * 10e-6))
    assert b["estimated_cost_usd"] is estimate["estimated_cost_usd"] is None
    assert "not wholly known" in project.cli("run", "suite.yaml", "--dry-run").stdout


def test_one_missing_key_stops_the_whole_run_before_any_request(project, server):
    project.configure(a=server.config(), b=server.config(temperature=1, api_key_env="UNSET"))
    assert "Set UNSET" in project.refusal("run", "suite.yaml")
    assert not server.requests


def test_results_that_a_newer_series_hides_are_pointed_to_and_can_be_read(project, server, asked):
    asked("--attempts", 2)
    first = project.json("report")["run"]
    server.reply_with("-1")
    asked("--fresh", "--limit", 1)

    assert f"ownbench report --run {first}" in project.json("report")["notes"][0]
    standing = project.standings("report", "--run", first[:6])["a"]
    assert (standing["score"], standing["trials"], len(project.exported("--run", first))) == (1, 6, 6)


def test_the_advice_after_a_fresh_run_that_was_cut_short_does_not_pay_twice(project, server):
    project.configure(a=server.config(price={"input": 0, "output": 1000}, max_tokens=5))
    notes = project.json("run", "suite.yaml", "--fresh", "--budget", 0.006, status=3)["notes"]
    assert "has $0.0010 left" in notes[0]
    assert "Run again without --fresh" in notes[0]


def test_a_renamed_suite_keeps_its_series_whatever_was_started_elsewhere(project, server, asked):
    asked()
    project.cli("run", project.write("other.yaml", sums(1)), "--fresh")
    assert project.json("run", project.write("renamed.yaml", sums(3)))["ending"]["new_trials"] == 0


def test_a_renamed_task_stays_in_a_partial_result(project, server, asked):
    server.reply_with("1")
    asked("--limit", 2)
    project.write("suite.yaml", [task | {"id": task["id"].replace("q1", "new")} for task in sums(3)])
    assert project.standings("grade")["a"]["score"] == 0.5


def test_a_renamed_configuration_is_shown_once_and_a_mistyped_one_is_forgotten(project, server, asked):
    asked()
    project.configure(renamed=server.config(), typo=server.config("openai-compatible/typo"))
    asked("-c", "renamed")
    server.reply_with(failure(404))
    asked("-c", "typo", status=3)
    assert list(project.standings("grade")) == ["renamed"]
    assert len(project.exported()) == 3


def test_one_task_that_stops_the_configuration_does_not_block_the_rest_for_ever(project, server, asked):
    server.script = lambda request: failure(400, "Odd") if "0 + 1" in request.prompt else add_up(request)
    for _ in range(2):
        asked("--concurrency", 1, status=3)
    assert project.standings("report")["a"]["trials"] == 2


def test_grading_keeps_the_judge_that_the_run_was_given(project, server, asked):
    server.script = lambda request: {"lenient": "PASS", "strict": "FAIL"}.get(request.model, "x")
    judges = {name: server.config(f"openai-compatible/{name}") for name in ("lenient", "strict")}
    project.configure(judge="lenient", a=server.config(), **judges)
    asked("-c", "a", "--grader", "judge", "--judge", "strict")
    report = project.json("grade")
    assert (report["judge"], report["configs"][0]["score"], len(server.requests)) == ("strict", 0, 6)


def test_a_budget_keeps_back_enough_to_judge_what_it_buys(project, server):
    price = {"input": 0, "output": 1000}
    server.script = lambda request: "PASS" if request.model == "judge" else "x"
    judge = server.config("openai-compatible/judge", price=price, max_tokens=100)
    project.configure(judge=judge, a=server.config(price=price, max_tokens=5))
    project.write("suite.yaml", sums(20, grader="judge"))

    assert "the judge: one request could cost $0.1000" in project.refusal(
        "run", "suite.yaml", "--budget", 0.09
    )
    report = project.json("run", "suite.yaml", "--budget", 0.13, status=3)
    assert report["configs"][0]["trials"] == report["ending"]["new_trials"] == 3
