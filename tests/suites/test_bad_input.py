import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ownbench.errors import InputError
from ownbench.records import Config
from ownbench.suites import Configs, Project
from ownbench.suites.fields import KEYS

TASK = "prompt: Q\nanswer: A\n"
TABLE = "prompt,answer\nQ,A\n"

# The file, its content, the line at fault, and words of the message.
SUITES = [
    ("s.csv", TABLE + ",B", 3, '"prompt" is empty'),
    ("s.csv", TABLE + "R,", 3, "no answer"),
    ("s.csv", TABLE + "Q,B", 3, "same prompt as s.csv:2"),
    ("s.csv", TABLE + "One, two,B", 3, "beyond the last column"),
    ("s.csv", TABLE + '"R,B\nS,C', 3, "quote"),
    ("s.csv", TABLE + "R,#REF!", 3, "spreadsheet error"),
    ("s.csv", TABLE + "R,\0", 3, "UTF-8"),
    ("s.csv", TABLE.encode() + "Привет,B".encode("cp1251"), 3, "UTF-8"),
    ("s.csv", "What is 1 + 1?,2\nWhat is 2 + 2?,4", 2, "header row"),
    ("s.csv", "Body,Gold\nQ,A", 2, "--column prompt=NAME (there are: body, gold)"),
    ("s.csv", "prompt,gold\nQ,A", 2, "--column answer=NAME"),
    ("s.csv", "prompt,Prompt\nQ,A", 1, "two columns"),
    ("s.csv", "question,input,answer\nQ,R,A", 2, "--column prompt=question"),
    ("s.csv", "prompt,answer,points\nQ,A,0", 2, "above 0"),
    ("s.csv", "prompt;answer\nQ;1,200", 2, "thousands"),
    ("s.csv", "prompt,A,B,C,answer\nQ,x,,z,C", 2, "choices is empty"),
    ("s.csv", "prompt,A,B,answer\nQ,x,y,E", 2, "none of the choices"),
    ("s.csv", "prompt,answer,grader\nQ,A,# a: b", 2, "unknown grader"),
    ("s.csv", "prompt,answer\n", None, "no tasks"),
    ("s.yaml", TASK + "pionts: 2", 3, 'Did you mean "points"?'),
    ("s.yaml", TASK + "prompt: R", 3, "twice"),
    ("s.yaml", TASK + "question: R", 3, "second time"),
    ("s.yaml", TASK + "grader: exakt", 3, 'Did you mean "exact"?'),
    ("s.yaml", TASK + "grader: {script: ~nobody-at-all/x.py}", 3, "is not there"),
    ("s.yaml", TASK + f"grader: {{script: {'x' * 300}}}", 3, "is not there"),
    ("s.yaml", TASK + "must_pass: perhaps", 3, "true or false"),
    ("s.yaml", TASK + "notes: \x1b", 3, "control character"),
    ("s.yaml", TASK + "notes: &a [*a]", 3, "aliases"),
    ("s.yaml", "answer: A\nprompt: Translate: chat", 2, "put quotes"),
    ("s.yaml", "answer: A\nprompt: Who fixed issue #42?", 2, 'from "#" on'),
    ("s.yaml", "answer: A\nprompt: What does # mean?", 2, 'from "#" on'),
    ("s.yaml", "prompt: Q\nanswer: #fff", 2, 'from "#" on'),
    ("s.yaml", "prompt: Q\nanswer: Add them. #### 18", 2, 'from "#" on'),
    ("s.yaml", "prompt: Q\nanswer: {1, 2}", 2, "Put quotes"),
    ("s.yaml", "prompt: Q\nanswer: [1,200]", 2, "splits a number"),
    ("s.yaml", "prompt: Q\nanswer: !important rule", 2, "as a tag"),
    ("s.yaml", 'prompt: Q\nanswer: "\\frac{1}{2}"', 2, "single quotes"),
    ("s.yaml", "- {prompt: Red, or blue, answer: A}", 1, "holds a comma"),
    ("s.yaml", "answer: A\nmessages: [{role: assistant, content: Hi}]", 2, "last message"),
    ("s.yaml", "- Just a question", 1, '"key: value" pairs'),
    ("s.yaml", "points: 1\nfrom: gone.csv", 2, "is not there. Give a path from the project root."),
    ("s.yaml", "from: t.csv\nfilter: {splat: x}", 2, 'no column "splat"'),
    ("s.yaml", "from: t.csv\nfilter: {answer: x}", 2, "keeps no row"),
    ("s.yaml", "tasks: []\ncolumns: {prompt: x}", 2, '"from"'),
    ("s.yaml", "[" * 200, 1, "nested"),
    ("s.json", '[\n{"prompt": "Q",}]', 2, "trailing commas"),
    ("s.json", '[\n{"answer": 1, "answer": 2}]', 2, "twice"),
    ("s.jsonl", '\n{"answer": 1, "answer": 2}', 2, "twice"),
    ("s.jsonl", '\n{"prompt": "Q"', 2, "one whole object"),
    ("s.jsonl", "[1]", 1, "must be an object"),
    ("s.jsonl", '{"prompt": "Q", "answer": 1, "x": ' + "[" * 700 + "]" * 700 + "}", 1, "nested"),
    ("s.jsonl.gz", b"\x1f\x8b\x08", None, "damaged"),
    ("s.xlsx", TABLE, None, "Save it again"),
    ("s.docx", TABLE, None, "Save it as"),
]
SETTINGS = [
    ("config: {}", 1, 'Did you mean "configs"?'),
    ("configs: [a]", 1, '"key: value" pairs'),
    ("configs:\n  nothing: ollama/m", 2, "baseline"),
    ("configs:\n  a: {temperature: 1}", 2, "needs a model"),
    ("configs:\n  a: qwen3", 2, "PROVIDER/MODEL"),
    ("configs:\n  a: olama/m", 2, 'Did you mean "ollama"?'),
    ("configs:\n  a:\n    model: ollama/m\n    temprature: 1", 4, 'Did you mean "temperature"?'),
    ("configs:\n  a:\n    model: ollama/m\n    max_tokens: 1.5", 4, "whole number"),
    ("configs:\n  a:\n    model: ollama/m\n    route: {only: x}", 4, "only for openrouter"),
    ("configs:\n  a:\n    model: ollama/m\n    price: {input: 1}", 4, 'needs "output"'),
    ("configs:\n  a:\n    model: ollama/m\n    extra_body: {n: 3}", 4, "cannot set"),
    ("configs:\n  a:\n    model: ollama/m\n    template: {prompt}", 4, "Put quotes"),
    ("configs: {a: ollama/m}\ndefaults: {attempts: 0}", 2, "1 or more"),
]
FLAGS = [
    (["--template", "{prompt} {answer}"], "cannot show the answer key"),
    (["--template", "{gold}", "--column", "answer=gold"], 'unknown placeholder "gold"'),
    (["--template", "{gold}", "--column", "reference=gold"], 'unknown placeholder "gold"'),
    (["--template", "{ratio}"], "spreadsheet error"),
    (["--template", "{gap}"], "all empty"),
    (["--template", "Answer this."], "no placeholder"),
    (["--set", "template={prompt} {answer}"], "cannot show the answer key"),
    (["--set", "template={gold}", "--column", "prompt=gap"], '"gap" is empty'),
    (["--set", "template=Think. {prompt}", "--column", "prompt=", "--column", "notes=prompt"], "placeholder"),
    (["--set", "colour=red"], '--set: unknown key "colour"'),
    (["--column", "prompt=Body"], 'no column "body"'),
    (["--column", "promt=gold"], 'Did you mean "prompt"?'),
    (["--column", "prompt=gold", "--column", "answer=gold"], "same column"),
    (["--filter", "gold"], "FIELD=VALUE"),
    (["--filter", "gold=x"], "no task is left"),
]


@pytest.fixture
def refusal(project, server):
    project.configure(a=server.config())
    project.write("t.csv", TABLE)
    yield project.refusal
    assert not server.requests


@pytest.mark.parametrize(("name", "content", "line", "words"), SUITES, ids=[case[3] for case in SUITES])
def test_a_bad_suite_gets_one_line_with_its_place(project, refusal, name, content, line, words):
    project.write(name, content)
    message = refusal("run", name)
    assert message.startswith(f"{name}:{line}: " if line else f"{name}: ")
    assert words in message


@pytest.mark.parametrize(("text", "line", "words"), SETTINGS)
def test_bad_settings_get_one_line_with_their_place(project, refusal, text, line, words):
    project.write("ownbench.yaml", text)
    message = refusal("run", "t.csv", "--dry-run")
    assert message.startswith(f"ownbench.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize(("flags", "words"), FLAGS)
def test_a_bad_template_mapping_or_filter_gets_one_line(project, refusal, flags, words):
    project.write("s.csv", "prompt,answer,gold,ratio,gap\nQ,A,G,#DIV/0!,")
    assert words in refusal("run", "s.csv", *flags)


def test_settings_under_a_near_name_are_not_ignored(project):
    project.write("evals/ownbench.yml", "")
    assert "Rename it ownbench.yaml" in project.refusal("run")


fuzz = settings(
    max_examples=150,
    deadline=None,
    database=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
WORDS = [*KEYS, "tasks", "from", "filter", "columns", "template", "role", "content", "user", "a", "b"]
WORDS += ["{a}", "json", "regex", "script", "number", "t.csv", "", "\ud800", "\0", "~x", "1e999", "[", "a: b"]
values = st.recursive(
    st.sampled_from(WORDS) | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3),
    max_leaves=5,
)
PIECES = [*"\n\n\t ,,;\"'#&*!|>-[]{}\\\x85é1", ": ", "prompt", "answer", "grader", "choices", "<<", "---"]


@fuzz
@given(
    ending=st.sampled_from(["csv", "tsv", "yaml", "json", "jsonl"]),
    content=st.binary(max_size=20)
    | st.builds(
        lambda start, pieces: start + "".join(pieces),
        st.sampled_from(["", TASK, "prompt,answer,grader,choices\nQ,A,"]),
        st.lists(st.sampled_from(PIECES), max_size=15),
    ),
)
def test_no_text_makes_a_reader_crash(load, ending, content):
    with contextlib.suppress(InputError):
        assert load(f"s.{ending}", content).tasks


@fuzz
@given(
    ending=st.sampled_from(["yaml", "json", "jsonl"]),
    start=st.sampled_from([{"prompt": "Q", "answer": "A"}, {"from": "t.csv"}]),
    fields=st.dictionaries(st.sampled_from(WORDS), values, max_size=2),
)
def test_no_value_makes_a_task_crash(project, load, ending, start, fields):
    project.write("t.csv", TABLE)
    with contextlib.suppress(InputError):
        assert load(f"s.{ending}", json.dumps(start | fields)).tasks


@fuzz
@given(key=st.sampled_from(Config.__struct_fields__), value=values)
def test_no_value_makes_a_configuration_crash(project, key, value):
    project.write("ownbench.yaml", json.dumps({"configs": {"a": {"model": "ollama/m", key: value}}}))
    with contextlib.suppress(InputError):
        assert Configs(Project.find()).named("a").fingerprint()
