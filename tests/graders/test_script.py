import json
from pathlib import Path

import pytest


@pytest.fixture
def graded(project, server):
    """Run one task under a script, and return its exported line."""
    server.reply_with("<think>hm</think>héllo")
    project.configure(a=server.config())

    def run(source, status=0, name="check.py", **options):
        project.write(name, source)
        grader = {"script": {"path": name, **options}}
        project.write("suite.yaml", [{"id": "t", "prompt": "Greet.", "answer": "hi", "grader": grader}])
        project.cli("run", "suite.yaml", status=status)
        (line,) = project.exported()
        return line

    return run


@pytest.mark.parametrize(
    ("source", "score", "reason", "extracted"),
    [
        ("print('working'); print(0.25); print()", 0.25, "the grader gave 0.25", "héllo"),
        ("print(0)", 0, "the grader gave 0", "héllo"),
        ("""print('{"score": 0.5, "reason": "half", "extracted": "h"}')""", 0.5, "half", "h"),
        ("print('x' * 5_000_000); print(1)", 1, "the grader gave 1", "héllo"),
    ],
)
def test_the_last_line_is_the_score(graded, source, score, reason, extracted):
    line = graded(source)
    assert (line["score"], line["reason"], line["extracted"]) == (score, reason, extracted)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("print(1); raise KeyError('oops')", "exited with status 1: KeyError: 'oops'"),
        ("print('fine')", 'printed "fine" last'),
        ("", 'printed "" last'),
        ("print(1.5)", "not a score from 0 to 1"),
        ("print('nan')", "not a score from 0 to 1"),
        ("""print('{"score": "1"}')""", "not a score from 0 to 1"),
    ],
)
def test_a_crash_or_nonsense_leaves_the_trial_ungraded(graded, source, reason):
    line = graded(source, status=3)
    assert line["score"] is None
    assert reason in line["reason"]


@pytest.mark.parametrize(("fails", "status", "score"), [(False, 3, None), (True, 0, 0)])
def test_running_out_of_time_is_ungraded_unless_it_is_set_to_fail(graded, fails, status, score):
    line = graded("echo 1; sleep 60", status, "check.sh", timeout=0.2, timeout_fails=fails)
    assert (line["score"], line["reason"]) == (score, "check.sh used more than 0.2 s")


def test_a_background_child_does_not_hold_up_the_grade(graded):
    assert graded("sleep 600 & echo 1", name="check.sh")["score"] == 1


def test_a_script_gets_the_reply_and_the_task_but_none_of_the_users_variables(graded, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-secret")
    monkeypatch.setenv("ODDLY_NAMED", "dummy-secret")
    source = (
        "import json, os, sys\n"
        "seen = [sys.stdin.read(), json.load(open(os.environ['OWNBENCH_TASK'])), dict(os.environ)]\n"
        "print(json.dumps({'score': 1, 'reason': json.dumps(seen)}))"
    )
    reply, task, env = json.loads(graded(source)["reason"])
    assert (reply, task["prompt"], task["answer"]) == ("héllo", "Greet.", "hi")
    assert "dummy-secret" not in env.values()
    assert env["HOME"] != str(Path.home())


def test_a_change_to_the_script_or_its_files_regrades_and_asks_nothing(project, server, graded):
    assert [graded("print(0)")["score"], graded("print(1)")["score"]] == [0, 1]
    for score in (0.25, 0.75):
        path = project.write("score.txt", str(score))
        assert graded(f"print(open({str(path)!r}).read())", depends_on=["score.txt"])["score"] == score
    assert len(server.requests) == 1


@pytest.mark.parametrize(("name", "problem"), [("check.txt", "cannot be run"), ("absent.py", "absent.py")])
def test_a_script_that_cannot_run_is_refused_before_any_call(project, server, name, problem):
    project.configure(a=server.config())
    project.write("check.txt", "1")
    project.write("suite.yaml", [{"prompt": "?", "grader": {"script": name}}])
    assert problem in project.refusal("run", "suite.yaml")
    assert not server.requests


def test_in_the_sandbox_a_script_reads_its_neighbours_but_no_hidden_file(project, graded, bubblewrap):
    project.write("data.txt", "beside")
    project.write(".env", "MADE_UP_KEY=secret")
    source = (
        'cd "$(dirname "$0")"; touch new\n'
        'echo "{\\"score\\": 1, \\"reason\\": \\"$(cat data.txt .env; ls .ownbench)\\"}"'
    )
    assert graded(source, name="check.sh")["reason"] == "beside"
    assert not (project.root / "new").exists()
