import pytest

from ownbench.curation.duplicates import duplicate_groups, near_duplicates
from ownbench.records import Attachment, Grading, Task

PASSAGE = " ".join(f"The tenant shall observe rule {chr(97 + n) * 3} of the building." for n in range(20))
TRAIN = "A train leaves Oslo at 60 km an hour and runs for 3 hours. How far does it travel in all?"


def tasks(*given, **fields):
    return [
        Task(id=f"t{n}", prompt=prompt, answers=(key,) if key else (), grading=Grading("contains"), **fields)
        for n, (prompt, key) in enumerate(given)
    ]


def pairs(found):
    return [(each.first.id, each.second.id) for each in near_duplicates(found)]


@pytest.mark.parametrize(
    "other",
    [
        TRAIN.upper(),
        f"Question 12: {TRAIN}",
        TRAIN.replace("3", "three"),
        TRAIN.replace("Oslo", "Bergen").replace("travel", "go"),
        f"{TRAIN} Please show your work.",
    ],
)
def test_a_reworded_question_is_a_copy(other):
    assert pairs(tasks((TRAIN, "180"), (other, "180"))) == [("t0", "t1")]


@pytest.mark.parametrize(
    "given",
    [
        [("What is 2 + 3?", "5"), ("What is 1 + 4?", "5")],
        [("What is 2 + 2?", "4"), ("What is 2 * 2?", "4")],
        [("What is 5!", None), ("What is 5", None)],
        [("Is 3 > 5?", None), ("Is 5 > 3?", None)],
        [("What is the capital of France?", "Paris"), ("What is the capital of Spain?", "Madrid")],
        [(f"{PASSAGE} Who pays for water?", "tenant"), (f"{PASSAGE} Who mows the lawn in summer?", "tenant")],
        [(f"{PASSAGE} Is the rent due monthly?", "yes"), (f"{PASSAGE} Is the fee due monthly?", "yes")],
        [(f"{PASSAGE} Who pays for water?", "tenant"), (f"{PASSAGE} Who pays for gas?", "tenant")],
        [("Write a short poem about the sea.", None), ("Write a short poem about the moon.", None)],
        [("", None), ("", None)],
    ],
)
def test_other_numbers_subjects_or_questions_on_one_passage_are_not_copies(given):
    assert pairs(tasks(*given)) == []


def test_a_copy_is_found_under_a_template_that_all_share():
    sums = [(f"{PASSAGE}\nWhat is {n} + {n * 7}?", str(n * 8)) for n in range(300)]
    found = tasks(*sums, (f"{PASSAGE}\n{TRAIN}", "180"), (TRAIN.replace("travel", "go"), "180"))
    assert pairs(found) == [("t300", "t301")]


def test_text_without_spaces_is_compared():
    found = tasks(
        ("中华人民共和国的首都是哪一座城市？", "北京"), ("中华人民共和国的首都是哪座城市？", "北京")
    )
    assert pairs(found) == [("t0", "t1")]


def test_one_question_with_two_keys_conflicts():
    (pair,) = near_duplicates(tasks((TRAIN, "180"), (TRAIN.lower(), "120")))
    assert pair.conflicting


def test_shuffled_choices_are_a_copy_with_the_same_key():
    one = tasks(("Which is largest?", "A"), choices=("Jupiter", "Mars"))
    other = tasks(("Which is largest?", "B"), choices=("Mars", "Jupiter"))
    (pair,) = near_duplicates(one + other)
    assert not pair.conflicting


def test_one_prompt_on_other_files_is_not_a_copy():
    sheets = [(Attachment(name="a.png", media_type="image/png", content=content),) for content in "xy"]
    assert pairs([task for files in sheets for task in tasks(("Transcribe it.", None), files=files)]) == []


def test_many_copies_make_one_group():
    (group,) = duplicate_groups(near_duplicates(tasks(*[(TRAIN, "180")] * 50, (f"{TRAIN} Be brief.", "180"))))
    assert len(group) == 51
