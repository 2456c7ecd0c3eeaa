"""A gate never passes on trials that predate the change under test."""

import shlex
import subprocess
import sys

import pytest

import ownbench
from tests.support.project import sums
from tests.support.repository import Repository


def follow(project, reason):
    project.cli(*shlex.split(reason.partition("Run: ownbench ")[2]))
    project.cli("gate", "--min-score", 0)


@pytest.mark.parametrize("setting", ["system", "template"])
def test_a_changed_setting_is_named_but_not_shown(app, project, setting):
    app.tasks(2)
    app.release()
    app.configure(**{setting: "secret {prompt}"})
    reason = app.doubt()
    assert f"({setting})" in reason
    assert "secret" not in reason
    follow(project, reason)


@pytest.mark.parametrize(
    ("tasks", "change", "problem"),
    [
        (2, {"prompt": "Now, What is 0 + 1?"}, "1 trial has not been made"),
        (2, {"answer": 7}, "1 trial has no grade"),
        (3, {}, "1 trial has not been made"),
    ],
)
def test_a_changed_suite_is_read_from_disk(app, project, tasks, change, problem):
    app.tasks(2)
    app.release()
    app.tasks(tasks, q0=change)
    reason = app.doubt()
    assert problem in reason
    follow(project, reason)


def test_what_it_depends_on_is_read_again_and_a_price_changes_no_trial(app, project):
    app.tasks(2)
    project.write("prompt.txt", "one")
    app.release(depends_on=["prompt.txt"])
    app.configure(depends_on=["prompt.txt"], price={"input": 0, "output": 2000})
    assert app.gate("--max-cost", 1)["max-cost"]["value"] == pytest.approx(0.04)
    project.write("prompt.txt", "two")
    assert "(depends_on)" in app.doubt()


def test_another_judge_must_grade_first(app, project, server):
    app.tasks(1, q0={"grader": "judge"})
    server.script = lambda request: "One." if request.model == "scripted" else "Verdict: pass"
    app.configure(server.config("openai-compatible/one"))
    project.cli("run")
    app.gate("--min-score", 0)
    app.configure(server.config("openai-compatible/two"))
    reason = app.doubt()
    assert "no grade" in reason
    follow(project, reason)


@pytest.mark.parametrize("swept", [False, True])
def test_flags_are_applied_again_over_todays_defaults(app, project, server, swept):
    app.tasks(4)
    project.configure(defaults={"base_url": server.url})
    flags = ["-m", "openai-compatible/m", "--set", "max_tokens=50", "--filter", "id=q1,q2", "--attempts", "2"]
    name = project.json("run", *flags, *["--sweep", "temperature=0,1"] * swept)["configs"][0]["name"]
    gate = "-c", name, "--min-score", "0"
    assert app.gate(*gate)["trials"]["value"] == 4
    project.configure(defaults={"base_url": server.url, "system": "Be brief."})
    command = shlex.split(app.doubt(*gate).partition("Run: ownbench ")[2])
    assert {*flags} <= {*command}
    project.cli(*command)
    assert app.gate(*gate)["trials"]["value"] == 4


def test_a_configuration_that_never_ran_cannot_tell(app):
    app.configure()
    assert app.doubt().endswith("Run: ownbench run evals/tasks -c app")


def run_function(**keys):
    ownbench.run(sums(2), {"bot": {"function": lambda prompt: "1", **keys}}, progress=False)


def doubt():
    return ownbench.gate(min_score=0).checks[0].reason


@pytest.fixture
def code(project):
    project.configure()
    repository = Repository(project.root)
    repository.commit({"bot.py": "one", "other.py": "one"})
    return repository


def test_unseen_code_must_be_as_it_was_whether_committed_or_not(project, code):
    project.write("bot.py", "two")
    run_function()
    assert doubt() is None
    code.commit({})
    assert doubt() is None
    for change in ({"bot.py": "one"}, {"other.py": None}, {"new.py": "one"}):
        code.commit(change)
        assert f"{next(iter(change))} changed after run" in doubt()
        run_function()
        assert doubt() is None
    project.write("untracked.py", "one")
    assert "untracked.py changed" in doubt()


def test_a_version_that_nobody_raised_does_not_vouch_for_new_code(project, code):
    run_function(version="1")
    code.commit({"bot.py": "two"})
    run_function(version="1")
    assert '"version" has not been raised' in doubt()
    run_function(version="2")
    assert doubt() is None


def test_depends_on_narrows_what_calls_for_new_trials(project, code):
    run_function(depends_on=["bot.py"])
    code.commit({"other.py": "two"})
    assert doubt().endswith("Call ownbench.run again.")
    run_function(depends_on=["bot.py"])
    assert doubt() is None
    assert ownbench.runs()[-1].ending.new_trials == 0


def test_outputs_and_the_store_are_no_change(project, code, monkeypatch):
    monkeypatch.setenv("OWNBENCH_STORE", str(project.root))
    run_function()
    assert ownbench.gate(save_baseline="out/base.json", summary="out/summary.md", junit="out/gate.xml")
    code.commit({".gitignore": "*.log\n"})
    project.write("calls.log", "called")
    with (project.root / "printed.txt").open("w") as out:
        command = [sys.executable, "-m", "ownbench", "gate", "--min-score", "0"]
        assert subprocess.run(command, stdout=out, check=False).returncode == 0


def test_outside_git_a_file_written_since_is_a_change(project):
    project.write("bot.py", "one")
    run_function()
    assert ownbench.gate(min_score=0, summary="summary.md")
    assert doubt() is None
    project.write("bot.py", "two")
    assert "bot.py changed" in doubt()


def test_a_command_is_held_to_its_mounts_too(app, project, code, tmp_path, bubblewrap):
    app.tasks(1)
    (agent := tmp_path / "agent.sh").write_text("echo 1")
    project.configure(app={"harness": "command", "command": ["sh", str(agent)], "mounts": [str(agent)]})
    project.cli("run")
    app.gate("--min-score", "100%")
    agent.write_text("echo 2")
    reason = app.doubt()
    assert "agent.sh changed" in reason
    follow(project, reason)
    app.gate("--min-score", "100%", status=1)
