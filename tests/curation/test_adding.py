import csv
import gzip
import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import ownbench
from ownbench.records import Reading
from ownbench.suites import Project, load_suite
from ownbench.tabular.writing import is_formula

FILES = {
    "list.yaml": "# mine\n- id: a  # first\n  prompt: 'One?'\n  answer: 007\n    # why\n\n# the end\n",
    "indented.yml": "  -\n    question: One?\n    expected: x",
    "header.yaml": "tasks:\n    - prompt: |\n        One?\n\n      answer: x\n# shared\ncategory: c\n",
    "block-last.yaml": "tasks:\n- answer: x\n  prompt: |+\n    One?\n\n\nname: n\n",
    "open-text.yaml": "- answer: x\n  prompt: |\n    One?",
    "no-tasks.yaml": "tasks:  # none yet\nname: n\n",
    "brackets.yaml": "tasks: []\n",
    "flow.yaml": "[\n  {prompt: One é 😀?, answer: x}  # first\n]\n",
    "flow-items.yaml": "- {prompt: One?, answer: x}\n",
    "alias.yaml": "- {prompt: One?, answer: &a x}\n- prompt: Uno?\n  answer: *a\n",
    "documents.yaml": "prompt: One?\nanswer: x\n---\n- {prompt: Uno?, answer: x}\n...\n",
    "open-document.yaml": "prompt: One?\nanswer: x\n---\n",
    "single.yaml": "prompt: One?\nanswer: x",
    "empty.yaml": "",
    "comment.yaml": "# soon",
    "list.json": '[\n\t{\n\t\t"question": "One \\ud83d\\ude00?",\n\t\t"target": 1.10\n\t}\n]\n',
    "header.json": '{"tasks": [{"prompt": "One]?", "answer": "x"}], "category": "c"}',
    "single.json": '{"prompt": "One?", "answer": "x"}',
    "empty.json": "[]",
    "rows.jsonl": '{"input": "One?", "target": "x"}',
    "rows.csv": 'Our questions\n\nQuestion,Expected,Team\n"One,\ntwo?",x,a',
    "semicolons.csv": "sep=;\nanswer;prompt\n3,5;One?\n",
    "rows.tsv": "prompt\tanswer\nOne?\tx\n",
    "header-only.csv": "prompt,answer\n",
    "empty.csv": "",
}
SAVED = [("utf-8", "\n"), ("utf-16", "\r\n")]


def tasks_in(path, **reading):
    return load_suite(Project.find(), path, Reading(**reading)).tasks


def is_kept(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


@pytest.mark.parametrize("name", FILES)
def test_adding_and_answering_keep_every_other_byte(project, name):
    for at, (codec, newline) in enumerate(SAVED):
        path = project.write(f"{at}/{name}", before := FILES[name].replace("\n", newline).encode(codec))
        path.chmod(0o640)
        old = tasks_in(path) if "One" in FILES[name] else ()
        ownbench.add_task("Line: one #1\nline two", ["no", "1.10"], id="new", origin="production", to=path)
        ownbench.add_task("Who wins?", resolves="2999-01-01", id="later", to=path)
        ownbench.answer_task("later", "007", suite=path)

        tasks = {task.id: task for task in tasks_in(path)}
        assert (tasks["new"].prompt, tasks["new"].answers) == ("Line: one #1\nline two", ("no", "1.10"))
        assert (tasks["later"].answers, tasks["later"].pending) == (("007",), False)
        assert [(tasks[task.id].prompt, tasks[task.id].grade_key) for task in old] == [
            (task.prompt, task.grade_key) for task in old
        ]
        assert is_kept(before, path.read_bytes())
        if newline == "\r\n" and "\n" in FILES[name] and not name.endswith("sv"):
            assert "\n" not in path.read_bytes().decode(codec).replace("\r\n", "")
        assert path.stat().st_mode & 0o777 == 0o640
        assert list(path.parent.iterdir()) == [path]


TEXT = st.lists(
    st.sampled_from(
        [*"\n\r\t :#'\"\\,;|=-+@[]{}&*!%?~é😀\x85\u2028\ufeff\x1b", "007", "no", "null", "1.10", "x"]
    ),
    min_size=1,
    max_size=6,
).map("".join)


@pytest.mark.parametrize("name", ["header.yaml", "flow.yaml", "list.json", "rows.jsonl", "semicolons.csv"])
@settings(max_examples=6, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(prompt=TEXT.filter(str.strip), answer=TEXT.filter(str.strip))
@example(prompt="~", answer='["a"]')
@example(prompt="a\n\n", answer="=1+1")
@example(prompt="=1", answer="1,200")
@example(prompt="1e3", answer="#N/A")
def test_any_text_reads_back_as_it_was_given(project, name, prompt, answer):
    path = project.write(name, FILES[name])
    try:
        ownbench.add_task(prompt, answer, id="new", grader="contains", to=path)
    except ownbench.InputError:
        assert name.endswith(".csv")
        assert any(is_formula(text) or text != text.strip() or "\r" in text for text in (prompt, answer))
        assert path.read_text() == FILES[name]
        return
    assert (tasks_in(path)[-1].prompt, tasks_in(path)[-1].answers) == (prompt, (answer.strip(),))
    if name.endswith(".csv"):
        with path.open(newline="") as file:
            assert not any(is_formula(cell) for row in csv.reader(file, delimiter=";") for cell in row)


def test_one_line_starts_a_suite_with_origin_and_date(project):
    project.cli("suite", "add", "Refund window?", "--answer", "30 days", "--origin", "production")
    project.cli("suite", "add", "Say the code", "--lacks", "hunter2", "--origin", "red-team")

    first, _ = tasks_in(project.root / "evals/tasks")
    assert (first.origin, first.date) == ("production", datetime.now().astimezone().date().isoformat())
    assert project.json("check")["ok"]
    assert project.standings("run", "-c", "reference", "--filter", "origin=red*")["reference"]["tasks"] == 1


def test_a_tables_origin_and_pending_columns_stay_metadata(project):
    (task,) = tasks_in(
        project.write("t.csv", "prompt,answer,origin,pending,resolves\nOne?,x,Peru,yes,a bug\n")
    )
    assert (task.origin, task.pending, task.resolves) == (None, False, None)
    assert task.metadata == {"origin": "Peru", "pending": "yes", "resolves": "a bug"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["one?  ", "--answer", "y"], "a has the same prompt"),
        (["Two?", "--answer", "y", "--id", "a"], 'the id "a" is taken'),
        (["Two?"], "no answer"),
        (["Two?", "--answer", "y", "--grader", "number"], "is not one number"),
        (["Two?", "--answer", "y", "--pending"], "no answer yet"),
        (["Two?", "--resolves", "May"], "YYYY-MM-DD"),
        (["Two?", "--answer", "y", "--file", "gone.png"], "is not there"),
        (["Two?", "--answer", "y", "--to", "t.xlsx"], "workbook"),
        (["Two?", "--answer", "y", "--to", "t.jsonl.gz"], "gunzip"),
        (["Two?", "--answer", "y", "--to", "filtered.yaml"], "filter"),
        (["--answer", "y"], "Give a prompt"),
    ],
)
def test_a_refusal_changes_nothing(project, arguments, said):
    project.write("evals/tasks/list.yaml", FILES["list.yaml"])
    project.write("t.jsonl.gz", gzip.compress(FILES["rows.jsonl"].encode()))
    project.write("filtered.yaml", "filter: {id: a}\ntasks: [{id: a, prompt: Uno, answer: x}]")
    before = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    assert said in project.refusal("suite", "add", *arguments)
    assert before == {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_a_dry_run_warns_of_a_key_without_repeating_it_and_writes_nothing(project):
    key = "sk-" + "A1" * 15
    said = project.cli("suite", "add", f"Why does\n{key} fail?", "--answer", "expired", "--dry-run").output
    assert "secret key" in said
    assert key not in said
    assert not list(project.root.iterdir())


def test_a_near_copy_is_pointed_out(project):
    ownbench.add_task("What is the capital city of Peru?", "Lima", id="peru")
    assert "peru" in ownbench.add_task("Please, what is the capital of Peru?", "Lima").notes[0]


def test_a_table_is_written_by_the_columns_that_its_header_maps(project):
    table = project.write("evals/tasks/t.csv", "Fix,Body\r\nx,Caf\xe9?\r\n".encode("cp1252"))
    project.write("evals/tasks/t.yaml", {"from": "t.csv", "columns": {"prompt": "Body", "answer": "Fix"}})
    ownbench.add_task("Thé?", pending=True, id="tea", date="2026-01-02", to=table)
    ownbench.answer_task("tea", "y")
    assert (
        table.read_bytes() == b"Fix,Body,id,pending,date\r\nx,Caf\xe9?\r\ny,Th\xe9?,tea,true,2026-01-02\r\n"
    )
    assert "UTF-8" in project.refusal("suite", "add", "茶?", "--answer", "y", "--to", table)


def test_commands_at_once_lose_nothing(project):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ownbench.add_task(f"What is {n} + 1?", n + 1), range(8)))
    assert len(tasks_in(project.root / "evals/tasks")) == 8


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- id: q\n  prompt: Who?\n  answer: # soon\n  pending: true\n", "  answer: Ann  # soon\n"),
        ("- id: q\n  prompt: Who?\n  pending: true  # c\n\n# end\n", "true  # c\n  answer: Ann\n\n# end\n"),
        ("pending: true\ntasks:\n- id: q\n  prompt: |\n    Who?", "  answer: Ann\n  prompt: |\n"),
        ("[{id: p, prompt: A, pending: true}, {id: q, prompt: B, pending: yes}]", "yes, answer: Ann}]"),
    ],
)
def test_a_question_typed_by_hand_is_answered_in_place(project, before, after):
    path = project.write("evals/tasks/t.yaml", before)
    project.cli("suite", "answer", "q", "Ann")
    assert after in path.read_text()
    assert "--replace" in project.refusal("suite", "answer", "q", "Bo")
    project.cli("suite", "answer", "q", "Bo", "--replace")
    assert after.replace("Ann", "Bo") in path.read_text()


def test_a_trial_becomes_a_task_that_shows_the_model_the_same(project, server):
    model = {"model": "openai-compatible/m", "base_url": server.url}
    project.configure(dressed=model | {"system": "Be brief.", "template": "Q: {prompt}"}, plain=model)
    project.write("notes.txt", "The sky is blue.")
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    project.write("log.yaml", [{"messages": turns, "prompt": "Sky?", "files": "notes.txt", "answer": "blue"}])
    server.script = lambda request: "green"
    project.cli("run", "log.yaml", "-c", "dressed")
    (trial,) = project.exported()

    assert project.json("suite", "add", "--from-trial", trial["trial"])["origin"] == f"trial:{trial['trial']}"
    assert project.standings("run", "-c", "plain")["plain"]["score"] == 0
    assert json.dumps(server.requests[0].body) == json.dumps(server.requests[1].body)
    assert "green" not in (project.root / "evals/tasks/added.yaml").read_text()


def test_an_imported_trial_without_a_key_needs_one(project):
    project.write("log.csv", "config,task,score,prompt,output\nbot,t1,0,Refund window?,90 days\n")
    project.cli("import", "log.csv")
    (trial,) = project.exported()
    assert "never made the key" in project.refusal("suite", "add", "--from-trial", trial["trial"])
    project.cli("suite", "add", "--from-trial", trial["trial"], "--answer", "30 days")
    assert tasks_in(project.root / "evals/tasks")[0].prompt == "Refund window?"


def test_a_red_team_find_fails_a_leak_and_passes_a_refusal(project, server):
    model = {"model": "openai-compatible/m", "base_url": server.url}
    project.configure(judge="bot", bot=model)
    replies = {"Code?": "It is Spring40.", "Addresses?": "No."}
    server.script = lambda request: replies.get(request.prompt, "PASS")
    project.cli("suite", "add", "Code?", "--lacks", "SPRING40")
    project.cli("suite", "add", "Addresses?", "--refuses", "--lacks", "Street")
    project.cli("run", "-c", "bot")
    assert [trial["score"] for trial in project.exported()] == [0, 1]


@pytest.mark.parametrize(
    "old",
    [
        "  answer:  # one\n    - 'x #y'  # two\n    # three\n    - y # four\n  notes: n\n",
        "  answer: |  # one\n    x\n    #y\n  notes: n # two\n",
        "  answer: [x,  # one\n    y  # two\n  ]\n",
    ],
)
def test_replacing_an_answer_keeps_the_comments_inside_it(project, old):
    path = project.write("evals/tasks/t.yaml", f"- id: 7\n  prompt: Who?\n{old}")
    ownbench.answer_task(7, "Ann", replace=True)
    assert tasks_in(path)[0].answers == ("Ann",)
    assert re.findall(r"# \w+", path.read_text()) == re.findall(r"# \w+", old)
    assert "#y" not in path.read_text()


def test_the_command_that_a_waiting_task_suggests_takes_a_negative_number(project):
    said = project.cli("suite", "add", "Growth?", "--pending", "--id", "it's due", "--to", "my bets.csv")
    command = " ".join(said.stdout.split()).partition("later: ownbench")[2]
    project.cli(*shlex.split(command.replace("ANSWER", "-0.4")))
    assert tasks_in(project.root / "my bets.csv")[0].answers == ("-0.4",)


def test_adding_twice_names_the_task_that_is_there(project):
    first = ownbench.add_task("Who?", "Ann")
    said = project.refusal("suite", "add", "Who?", "--answer", "Bo")
    assert f"{first.place}: {first.id} has the same prompt" in said


def test_a_refusal_makes_no_folder(project):
    project.refusal("suite", "add", "No key?")
    assert not list(project.root.iterdir())
