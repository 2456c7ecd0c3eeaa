import gzip
import io
import json

import numpy as np
import openpyxl
import pytest

from ownbench.records import Message, Reading
from ownbench.suites import Project, make_suite

CSV = """ID,Question,Expected,Points,Category,Tags,Page
a,"Two, plus two?",4,2,maths,"easy, short",3
b,Où est le Louvre ?,Paris,,places,,
"""
YAML = """
- {id: b, prompt: "Où est le Louvre ?", answer: Paris, category: places, points: 1}
- {id: a, input: "Two, plus two?", target: 4, points: 2, category: maths, tags: [easy, short],
   metadata: {page: 3}}
"""
OBJECTS = [
    {"id": "a", "prompt": "Two, plus two?", "answer": 4, "points": 2, "category": "maths"}
    | {"tags": ["easy", "short"], "page": 3},
    {"id": "b", "prompt": "Où est le Louvre ?", "answer": "Paris", "category": " places ", "page": None},
]
JSONL = "\n".join(map(json.dumps, OBJECTS))
CELLS = [
    ["id", "prompt", "answer", "points", "category", "tags", "page"],
    ["a", "Two, plus two?", 4, 2, "maths", "easy|short", 3],
    ["b", "Où est le Louvre ?", "Paris", None, "places"],
]


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in CELLS:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


FORMATS = {
    "s.yaml": YAML,
    "s.json": json.dumps(OBJECTS),
    "s.jsonl": JSONL,
    "s.jsonl.gz": gzip.compress(JSONL.encode()),
    "deep/s.TSV": "\n".join("\t".join(str(cell or "") for cell in row) for row in CELLS),
    "s.xlsx": workbook(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_and_order_gives_the_same_tasks_and_version(load, name):
    suite = load(name, FORMATS[name])
    assert {(t.id, t.prompt, t.answers, t.points, t.category, t.tags) for t in suite.tasks} == {
        ("a", "Two, plus two?", ("4",), 2, "maths", ("easy", "short")),
        ("b", "Où est le Louvre ?", ("Paris",), 1, "places", ()),
    }
    assert suite.info.version == load("s.csv", CSV).info.version


@pytest.mark.parametrize("edit", [("Paris", "Lens"), (",2,", ",3,"), ("two?", "2?"), (",3\n", ",4\n")])
def test_a_change_of_content_changes_the_version(load, edit):
    assert load("s.csv", CSV).info.version != load("s.csv", CSV.replace(*edit)).info.version


def test_ids_and_grade_keys_are_the_same_in_every_release(load):
    """Stored grades are found by these values."""
    (task,) = load("s.csv", "prompt,answer\nWhat is 2 + 2?,4").tasks
    assert (task.id, task.grade_key) == ("643b33561b99", "21a81ecd9d87f5a7926add78")
    (mended,) = load("s.csv", "prompt,answer,points\nWhat is 2 + 2?,5,3").tasks
    assert mended.id == task.id
    assert mended.grade_key != task.grade_key


def test_each_kind_of_question_gets_its_grader(project, load):
    project.write("evals/tasks/verify_queens.py", "print(1)")
    text = """
- {id: lease-term, prompt: "How long does the lease run? ...", answer: [18 months, eighteen months]}
- {id: planet, prompt: "Which is largest?", choices: [Mars, Jupiter, Venus], answer: B}
- {id: unknowable, prompt: "What is the deposit? ...", grader: abstain, category: calibration}
- {id: why-tides, prompt: "Why are there two tides a day?", answer: "...", grader: judge, points: 2}
- {id: queens, prompt: "Place eight queens ...", grader: {script: verify_queens.py}, points: 5}
- {id: worked, prompt: "How many?", answer: "Add them. #### 18",
   timeout: 9, pass_threshold: 0.5, must_pass: yes}
"""
    tasks = load("evals/tasks/s.yaml", text).tasks
    assert [t.grading.kind for t in tasks] == ["contains", "choice", "abstain", "judge", "script", "number"]
    assert tasks[0].answers == ("18 months", "eighteen months")
    assert (tasks[-1].timeout, tasks[-1].pass_threshold, tasks[-1].must_pass) == (9, 0.5, True)


@pytest.mark.parametrize(
    ("name", "text"), [("s.yaml", "prompt: Q\nanswer: {}"), ("s.csv", "prompt,answer\nQ,{}")]
)
@pytest.mark.parametrize("key", ["007", "1.10", "no", "2024-01-05", "True", "None", "12:30", "C#"])
def test_a_key_stays_as_typed(load, name, text, key):
    (task,) = load(name, text.format(key)).tasks
    assert (task.answers, task.grading.kind) == ((key,), "number" if key == "1.10" else "contains")


@pytest.mark.parametrize(
    "text",
    [
        "prompt: Why? # a comment\nanswer: So # checked",
        "# a comment\nprompt: Why?   #comment\nanswer: So  # 2 sources\npoints: 2 #two",
        "prompt: >- # folded\n  Why?\nanswer: 'So' #quoted",
        "<<: {answer: So}\nprompt: !!str Why?",
    ],
)
def test_comments_and_merges_are_still_yaml(load, text):
    (task,) = load("s.yaml", text).tasks
    assert (task.prompt, task.answer) == ("Why?", "So")


def test_a_header_shares_keys_and_reads_a_table(project, load):
    rows = "Body,Gold,Context,Split\nWho?,Ann,Ann came.,test\nWhen?,,,train\nWhere?,Rome,In Rome.,Test-2"
    project.write("s/rows.csv", rows)
    project.write(
        "s/suite.yaml",
        "from: rows.csv\ncolumns: {prompt: Body, answer: Gold}\nfilter: {split: test*}\n"
        "template: '{context} {question}'\nsystem: Be brief.\npoints: 2\ngrader: exact",
    )
    assert [(t.prompt, t.suite_system, t.points, t.grading.kind) for t in load("s").tasks] == [
        ("Ann came. Who?", "Be brief.", 2, "exact"),
        ("In Rome. Where?", "Be brief.", 2, "exact"),
    ]


def test_a_filter_also_holds_for_listed_tasks_and_sparse_rows(project, load):
    listed = "filter: {tags: x}\ntasks: [{prompt: A, answer: 1, tags: 'x, y'}, {prompt: B, answer: 2}]"
    assert [task.prompt for task in load("s.yaml", listed).tasks] == ["A"]
    project.write("r.jsonl", '{"prompt": "A"}\n{"prompt": "B", "answer": 2, "split": "test"}')
    assert [task.prompt for task in load("s.yaml", "from: r.jsonl\nfilter: {split: test}").tasks] == ["B"]


def test_a_folder_reads_each_file_once_and_skips_drafts(project, load):
    project.write("s/a.json", '[{"q": "A", "answer": 1}]')
    project.write("s/z.yaml", "from: a.json\ncolumns: {prompt: q}")
    project.write("s/more/b.csv", "prompt,answer\nB,2")
    for ignored in ("_drafts/c.csv", "~$b.xlsx", ".d.yaml", "README.md"):
        project.write(f"s/{ignored}", "not a task")
    assert [task.prompt for task in load("s").tasks] == ["B", "A"]


def test_messages_become_a_system_prompt_history_and_a_prompt(load):
    turns = [("system", "S"), ("user", "One"), ("assistant", "Two"), ("user", "Three")]
    row = {"input": [{"role": role, "content": text} for role, text in turns], "target": "x"}
    (task,) = load("s.jsonl", json.dumps(row)).tasks
    assert (task.system, task.prompt) == ("S", "Three")
    assert task.history == (Message("user", "One"), Message("assistant", "Two"))


@pytest.mark.parametrize(
    ("columns", "cells", "choices"),
    [
        ("choices,answer", "x | y,B", ("x", "y")),
        ("choices,answer", '"[1.10, ""y""]",B', ("1.10", "y")),
        ("A,B,C,answer", "x,y,,b", ("x", "y")),
        ("A,B,C,answer", "x,y,z,y", ("x", "y", "z")),
        ("Option A,Option B,answer", "x,y,y", ("x", "y")),
        ("a,b,answer", "2,3,3", ()),
    ],
)
def test_a_row_can_hold_choices(load, columns, cells, choices):
    assert load("s.csv", f"prompt,{columns}\nQ,{cells}").tasks[0].choices == choices


def test_metadata_is_shown_as_typed_and_keeps_its_type_otherwise(load):
    row = '{"v": 1.10, "n": 8, "on": true, "gap": null, "answer": "x"}'
    (task,) = load("s.jsonl", row, template="{v} {n} {on} [{gap}]").tasks
    assert task.prompt == "1.10 8 true []"
    assert task.metadata == {"v": "1.10", "n": 8, "on": True, "gap": None}


def test_a_column_keeps_its_name_in_a_template_when_another_is_the_prompt(load):
    text = "instruction,input,answer\nAdd,1 2,3\nGreet,,hi"
    tasks = load("s.csv", text, columns={"prompt": "instruction"}, template="{prompt}: {input}").tasks
    assert [task.prompt for task in tasks] == ["Add: 1 2", "Greet: "]


def test_a_spreadsheet_error_matters_only_where_it_is_used(load):
    assert load("s.csv", 'prompt,answer,ratio\nQ,"[""#N/A""]",#DIV/0!').tasks[0].answers == ("#N/A",)


def test_rows_from_a_data_frame_are_read_like_a_table(project):
    row = {"Question": "Q", "answer": np.int64(1), "tags": np.array(["x", "y"]), "points": float("nan")}
    (task,) = make_suite(Project.find(), "tasks", [row], Reading()).tasks
    assert (task.answers, task.tags, task.points) == (("1",), ("x", "y"), 1)
