import itertools
import json
import shlex
from datetime import UTC, datetime

import pytest

import ownbench
from tests.support.boards import import_scores, passing
from tests.support.project import add_up, sums


@pytest.fixture
def run(project, server):
    """Run tasks on scripted models, and audit them."""

    def audited(tasks, script, *options, models="abc", **configs):
        server.script = script
        project.write("evals/tasks/all.yaml", tasks)
        configs = configs or {name: {"model": f"openai-compatible/{name}"} for name in models}
        served = {name: {**config, "base_url": f"{server.url}/v1"} for name, config in configs.items()}
        project.configure(judge="a", **served)
        project.cli("run", *(f"-c{name}" for name in configs), *options)
        return project.json("suite", "audit")

    return audited


def of_kind(audit, kind):
    return {each["task"]: each for each in audit["findings"] if each["kind"] == kind}


def unchecked(audit):
    return {kind for each in audit["unchecked"] for kind in each["kinds"]}


def asking(question, replies):
    """Sums are answered rightly, and `question` as `replies` says for each model."""
    return lambda request: replies[request.model] if question in request.prompt else add_up(request)


def test_planted_wrong_keys_are_found_and_mending_them_clears_the_audit(project, run):
    tasks = sums(20)
    for n in (3, 11, 17):
        tasks[n]["answer"] += 10
    forms = {"a": "{}", "b": "The answer is **{}.0**.", "c": "It comes to ${}"}

    def script(request):
        is_hard = "What is 5 " in request.prompt
        return str(ord(request.model)) if is_hard else forms[request.model].format(add_up(request))

    audit = run(tasks, script)
    found = of_kind(audit, "wrong_key")
    assert {task: each["confidence"] for task, each in found.items()} == dict.fromkeys(
        ["q3", "q11", "q17"], "likely"
    )
    assert found["q3"]["evidence"]["answer"] == "4"
    assert found["q3"]["place"].startswith("evals/tasks/all.yaml:")
    assert list(of_kind(audit, "solved_by_none")) == ["q5"]
    project.cli("suite", "audit", "--strict", status=1)

    project.write("evals/tasks/all.yaml", sums(20))
    stale = project.json("suite", "audit")
    assert not of_kind(stale, "wrong_key")
    assert "3 tasks are left out" in json.dumps(stale["unchecked"])
    for command in found["q3"]["commands"]:
        project.cli(*shlex.split(command)[1:])
    assert "q3" in of_kind(project.json("suite", "audit"), "solved_by_all")


@pytest.mark.parametrize(
    ("fields", "replies", "is_found"),
    [
        ({}, ["Canberra", "The capital of Australia is Canberra.", "Hmm.\nAnswer: **canberra**"], True),
        ({}, ["Canberra", "Not Canberra", "Perth"], False),
        ({}, ["I don't know.", "I don't know.", " "], False),
        ({"prompt": "Which capital is big: Sydney, Rome or Oslo?"}, ["Rome wins", "Oslo wins", "?"], False),
        ({"choices": ["Sydney", "Canberra", "Perth", "Hobart"]}, ["B", "Canberra", "(b)"], True),
        ({"choices": ["Sydney", "Canberra", "Perth", "Hobart"]}, ["B", "B", "C"], False),
        ({"choices": ["Sydney", "Canberra"]}, ["B", "B", "I don't know."], False),
    ],
)
def test_agreement_goes_by_meaning_and_allows_for_chance(run, fields, replies, is_found):
    task = {"id": "capital", "prompt": "Name the capital of Australia.", "answer": "Sydney", **fields}
    audit = run([*sums(2), task], asking("capital", dict(zip("abc", replies, strict=True))))
    assert ("capital" in of_kind(audit, "wrong_key")) == is_found


def test_variants_of_one_model_and_baselines_are_not_witnesses(run):
    tasks = [*sums(3), {"id": "bad", "prompt": "What is 50 + 1?", "answer": 7}]
    variants = {
        "a": {"model": "openai-compatible/m"},
        "b": {"model": "openai-compatible/m", "temperature": 0.5},
        "c": {"model": "openai-compatible/host/m-2025-01-01"},
    }
    audit = run(tasks, add_up, "-creference", "-cnothing", **variants)
    assert (audit["configs"], audit["models"], audit["findings"]) == (["a", "b", "c"], ["m"], [])
    assert {"wrong_key", "solved_by_all"} <= unchecked(audit)


def test_a_cell_that_every_model_reads_otherwise_is_found(project, run):
    project.write("truth.csv", "plot,height\n1,10\n2,77\n3,30\n")
    task = {"id": "t", "prompt": "Read it.", "grader": {"table": {"truth": "truth.csv", "key": ["plot"]}}}
    cells = {"a": (20, 30), "b": ("20.0", 31), "c": (20, 32)}
    audit = run([task], lambda request: "plot,height\n1,10\n2,{}\n3,{}\n".format(*cells[request.model]))
    (cell,) = of_kind(audit, "wrong_key")["t"]["evidence"]["cells"]
    assert (cell["row"], cell["key"], cell["answer"]) == ({"plot": "2"}, ["77"], "20")


def test_an_unsteady_judge_is_told_from_an_unsteady_model(run):
    verdicts, numbers = itertools.cycle(["PASS", "FAIL"]), itertools.cycle("12")

    def script(request):
        if "PASS or FAIL" in request.prompt:
            return next(verdicts)
        return "The moon." if "tides" in request.prompt else next(numbers)

    tasks = [*sums(1), {"id": "tides", "prompt": "Why tides?", "answer": "the moon", "grader": "judge"}]
    audit = run(tasks, script, "--attempts=4", models="a")
    assert {(each["kind"], each["task"], each["evidence"]["cause"]) for each in audit["findings"]} == {
        ("unsteady_grader", "tides", "judge"),
        ("flaky", "q0", "model"),
    }


def test_a_task_that_only_weak_models_pass_is_found_in_imported_scores(project):
    strengths = {"s1": 38, "s2": 36, "s3": 33, "w1": 14, "w2": 10, "w3": 6}
    scores = {name: [*passing(count), int(name[0] == "w")] for name, count in strengths.items()}
    scores["w3"][25] = 1  # a lucky pass
    scores["w3"][0] = None
    import_scores(project, scores)
    audit = project.json("suite", "audit")
    assert list(of_kind(audit, "inverted")) == ["t40"]
    assert list(of_kind(audit, "solved_by_all")) == ["t1", "t2", "t3", "t4", "t5"]
    assert list(of_kind(audit, "solved_by_none")) == ["t38", "t39"]
    assert {"wrong_key", "near_duplicate", "public_fix", "flaky"} <= unchecked(audit)
    assert (audit["saturation"]["best"], audit["saturation"]["saturated"]) == ("s1", True)


def test_two_configurations_are_not_everyone(project):
    import_scores(project, {"a": passing(30), "b": [*passing(20)[:-1], 1]})
    audit = project.json("suite", "audit", "--strict")
    assert {"solved_by_all", "inverted"} <= unchecked(audit)


def test_the_terminal_stays_short_and_the_json_has_everything(project):
    import_scores(project, dict.fromkeys("abc", passing(80, 100)))
    assert len(project.cli("suite", "audit").stdout.splitlines()) < 45
    assert len(ownbench.audit_suite().to_dict()["findings"]) == 100


def test_without_results_copies_and_thin_categories_are_found_and_can_be_retired(project):
    question = "Which river runs through the old town of Prague?"
    copies = [
        {"id": "river", "prompt": question, "answer": "Vltava", "category": "maps"},
        {"id": "it's again", "prompt": question.replace("runs", "flows"), "answer": "Vltava"},
    ]
    project.write("evals/tasks/all.yaml", [*sums(8, category="sums"), *copies])
    audit = project.json("suite", "audit")
    assert [each["kind"] for each in audit["findings"]] == ["near_duplicate", "thin_category"]
    assert "wrong_key" in unchecked(audit)
    assert not (project.root / ".ownbench").exists()
    (command,) = audit["findings"][0]["commands"]
    assert f"    {command}\n" in project.cli("suite", "audit", "--markdown").stdout
    project.cli(*shlex.split(command)[1:])
    assert project.json("suite", "audit")["counts"]["near_duplicate"] == 0


def test_a_copy_of_a_released_task_is_a_leak(project):
    task = {"prompt": "Which river runs through Prague?", "answer": "Vltava"}
    project.write("evals/tasks/all.yaml", [{"id": "out", **task}, {"id": "other", **sums(1)[0]}])
    project.cli("suite", "release", "--task", "out", "--yes")
    copy = {**task, "id": "kept", "prompt": task["prompt"].replace("runs", "flows")}
    project.write("evals/tasks/added.yaml", [copy])
    found = of_kind(project.json("suite", "audit"), "released_copy")
    assert found["kept"]["evidence"]["other"] == "out"


@pytest.mark.parametrize(
    ("url", "pushed", "licence", "confidence"),
    [
        ("git@github.com:shop/shop.git", True, "MIT License", "likely"),
        ("https://user:secret@gitlab.com/shop/shop", True, "All rights reserved", "possible"),
        ("git@github.com:shop/shop.git", False, "MIT License", None),
        ("https://github.com.shop.example/shop", True, "MIT License", None),
    ],
)
def test_a_fix_on_a_public_host_is_found_offline(project, repository, url, pushed, licence, confidence):
    base = repository.commit({"cart.py": "total = 1\n", "LICENSE": licence})
    fix = repository.commit({"cart.py": "total = round(1, 2)\n"})
    project.write("fix.patch", repository.git("diff", base, fix))
    later = repository.commit({"cart.py": "rewritten = True\n"})
    repository.git("remote", "add", "origin", url)
    repository.git("update-ref", "refs/remotes/origin/main", later if pushed else base)
    task = {"repo": str(repository.root), "base_commit": base, "grading": {"commands": ["true"]}}
    today = datetime.now(UTC).date().isoformat()
    tasks = [
        {"id": "new", "prompt": "Round it.", "date": today, "reference_patch": "fix.patch", **task},
        {"id": "old", "prompt": "Add a discount.", "date": "2019-01-01", **task},
    ]
    project.write("evals/tasks/all.yaml", tasks)
    audit = project.json("suite", "audit")
    found = of_kind(audit, "public_fix").get("new")
    assert (found and (found["confidence"], found["evidence"]["commit"])) == (
        confidence and (confidence, fix)
    )
    assert list(of_kind(audit, "old_fix")) == ["old"]
    assert "secret" not in json.dumps(audit)


def test_a_suite_that_is_not_there_is_refused(project):
    assert "no such file" in project.refusal("suite", "audit", "nowhere")


def test_commands_carry_the_options_that_the_suite_is_read_with(project):
    project.write("t.csv", "id,Body,Fix\nx,Which river?,Vltava\ny,Which river?,Vltava\n")
    reading = ["--template", "Q: {Body}", "--column", "answer=Fix", "--grader", "exact: {}"]
    (command,) = of_kind(project.json("suite", "audit", "t.csv", *reading), "near_duplicate")["y"]["commands"]
    project.cli(*shlex.split(command)[1:])
    assert not project.json("suite", "audit", "t.csv", *reading)["findings"]


def test_a_task_is_shown_even_if_a_later_suite_has_its_id(project, run):
    run([*sums(3), {"id": "bad", "prompt": "What is 50 + 1?", "answer": 7}], add_up)
    project.write("other.yaml", [{"id": "bad", "prompt": "Unrelated?", "answer": "x"}])
    project.cli("run", "other.yaml", "-c", "reference")
    show, *_ = of_kind(project.json("suite", "audit", "evals/tasks"), "wrong_key")["bad"]["commands"]
    assert "What is 50 + 1?" in project.cli(*shlex.split(show)[1:]).stdout


@pytest.mark.parametrize(("solved", "is_found"), [((9, 8), True), ((2, 5), False)])
def test_imported_workings_agree_by_their_last_number_if_the_two_models_are_strong(project, solved, is_found):
    rows = ["config,task,score,prompt,answer,output"]
    for model, count in enumerate(solved):
        rows += [f"m{model},t{n},{int(n < count)},Case {n}?,{n}," for n in range(10)]
        rows.append(f"m{model},bad,0,How many?,9,{f'Take {model} away. ' * 20}That leaves 4.")
    project.write("log.csv", "\n".join(rows))
    project.cli("import", "log.csv")
    audit = project.json("suite", "audit")
    assert ("bad" in of_kind(audit, "wrong_key")) == is_found
    assert "With 2 models" in json.dumps(audit["unchecked"])
