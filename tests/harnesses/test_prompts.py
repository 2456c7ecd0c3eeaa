import pytest

from ownbench.errors import InputError
from ownbench.harnesses import prompt_for, prompt_keys
from ownbench.records import Config, Grading, Task

CHOICES = 'A. x\nB. y\n\nEnd your reply with "Answer: " and the letter of your choice.'


def task(**fields):
    return Task(**{"id": "t", "prompt": "Q", "grading": Grading("contains"), "answers": ("key",)} | fields)


@pytest.mark.parametrize(
    ("suite", "config", "own", "sent"),
    [
        (None, None, None, None),
        ("S", None, None, "S"),
        ("S", "C", None, "C"),
        ("S", "", None, None),
        ("S", None, "T", "T"),
        ("S", "C", "T", "C\n\nT"),
    ],
)
def test_system_prompts_combine(suite, config, own, sent):
    assert prompt_for(task(suite_system=suite, system=own), Config(system=config)).system == sent


@pytest.mark.parametrize(
    ("own", "config", "limit"),
    [
        (None, {}, 16392),
        (None, {"tokens_per_point": 10}, 20),
        (None, {"max_tokens": 7}, 7),
        (5, {"max_tokens": 7}, 5),
    ],
)
def test_the_token_limit_grows_with_points_unless_set(own, config, limit):
    assert prompt_for(task(points=2, max_tokens=own), Config(**config)).max_tokens == limit


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (None, f"Q\n\n{CHOICES}"),
        ("{question} Go.", f"Q\n\n{CHOICES} Go."),
        ("{choices} {prompt}", "A. x\nB. y Q"),
        ("{body}{gap}", f"B\n\n{CHOICES}"),
    ],
)
def test_choices_are_shown_once_whatever_the_template(source, shown):
    asked = task(choices=("x", "y"), metadata={"body": "B", "gap": None})
    assert prompt_for(asked, Config(template=source)).messages[-1].content == shown


@pytest.mark.parametrize("name", ["answer", "Expected", "target", "reference", "answers", "notes", "grader"])
def test_no_template_shows_the_answer_key(name):
    with pytest.raises(InputError, match=r"^s\.yaml:3: "):
        prompt_for(task(reference="key", notes="key", place="s.yaml:3"), Config(template=f"{{{name}}}"))


def test_a_prompt_key_is_the_same_in_every_release():
    """Paid trials are found by these values. Twins are numbered, so that each gets its own trials."""
    renamed = task(id="u", answers=("other",), category="c", metadata={"x": 1})
    assert prompt_keys([task(), renamed], Config()) == [
        "fca22cbbe0472694ffa28429",
        "fca22cbbe0472694ffa28429+1",
    ]
    assert prompt_keys([task(choices=("x", "y"))], Config()) == ["e64ea1e6e966fff0247f0f1f"]


@pytest.mark.parametrize("fields", [{"prompt": "R"}, {"system": "S"}, {"points": 2}, {"timeout": 1}])
def test_what_the_model_is_shown_or_allowed_changes_the_key(fields):
    assert prompt_keys([task(**fields)], Config()) != prompt_keys([task()], Config())


def test_the_reference_baseline_runs_again_when_the_key_changes():
    config = Config(harness="reference")
    assert prompt_keys([task(answers=("other",))], config) != prompt_keys([task()], config)
