import pytest

KNOWN = {"id": "known", "prompt": "What is 6 x 7?", "answer": 42}
LATER = {"id": "later", "prompt": "How many seats?", "pending": True}


@pytest.fixture
def suite(project, server):
    model = {"model": "openai-compatible/m", "base_url": server.url}
    project.configure(early=model, late=model | {"temperature": 0.5})
    server.script = lambda request: "42"
    return lambda *tasks: project.write("evals/tasks/t.yaml", list(tasks))


def hindsight(report):
    return [note for note in report["notes"] if "hindsight" in note]


def test_replies_wait_ungraded_and_are_graded_without_asking_again(project, server, suite):
    suite(KNOWN, LATER)
    early = project.standings("run", "-c", "early", "-c", "reference")["early"]
    assert (early["tasks"], early["missing"], len(server.requests)) == (1, 0, 2)
    assert project.sql("SELECT count(*) FROM grades") == [(2,)]
    for command in (["run", "-c", "early", "-c", "reference"], ["grade"], ["check"], ["export"], ["report"]):
        project.cli(*command)

    project.cli("suite", "answer", "later", "42.0")
    report = project.json("grade")
    assert [(each["tasks"], each["score"]) for each in report["configs"]] == [(2, 1), (2, 1)]
    assert (len(server.requests), hindsight(report)) == (2, [])


def test_a_suite_of_waiting_questions_runs_with_no_judge(project, server, suite):
    suite(LATER | {"grader": "judge"}, LATER | {"id": "pick", "choices": ["few", "many"]})
    project.cli("run", "-c", "early", "-c", "late")
    project.cli("report", "--html", "r.html")
    assert (len(server.requests), project.sql("SELECT count(*) FROM grades")) == (4, [(0,)])


def test_replies_after_the_answer_is_typed_in_are_hindsight(project, suite):
    suite(KNOWN, LATER)
    project.cli("run", "-c", "early")
    suite(KNOWN, {"id": "renamed", "prompt": LATER["prompt"], "answer": 42})
    project.cli("run", "-c", "early", "-c", "late")
    project.cli("grade")
    (note,) = hindsight(project.json("report"))
    assert "1 of 1 for late" in note
    assert "early" not in note
    assert hindsight(project.json("compare", "early", "late")) == [note]


def test_a_question_past_its_day_is_overdue_and_its_replies_are_hindsight(project, suite):
    suite(KNOWN, {"id": "later", "prompt": "How many seats?", "resolves": "2020-01-01"})
    assert any(
        "overdue for 1 question (later)" in note for note in project.json("run", "-c", "early")["notes"]
    )
    assert "overdue" in project.json("check")["tasks"][1]["warnings"][0]
    project.cli("suite", "answer", "later", "42")
    assert "1 of 1 for early" in hindsight(project.json("grade"))[0]
