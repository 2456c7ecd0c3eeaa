"""What a failed trial answered, in a form in which two trials can be seen to agree."""

import contextlib
import json
import re
from typing import NamedTuple

from ownbench.graders import usual_grader
from ownbench.graders.abstention import abstains
from ownbench.graders.final_number import final_number
from ownbench.graders.numerals import is_number, numerals, spelled_numerals, without_latex
from ownbench.graders.reading import (
    abridged,
    comparable,
    has_words,
    plain,
    sentences,
    stated_answers,
    undecorated,
    without_reasoning,
)
from ownbench.records import Task
from ownbench.store.searching import Work

_WHOLE_REPLY = ("contains", "exact", "judge", "regex", "imported")
"""Graders whose extracted answer may be missing, or be just the start of the reply."""
READABLE = ("number", "choice", "json", *_WHOLE_REPLY)
_LONGEST = 200
"""In characters. Longer prose cannot be seen to agree without a reader."""
_PADDING = re.compile(
    r"an?|the|is|are|was|were|its?|s|i|think|believe|answer|that|would|be|of|in|for|sure|certainly"
)
_WORD = re.compile(r"(?<!\w)-?\d[\d,]*(?:\.\d+)?(?!\w)|\w+[+#]*|[<>=/%]")


class Answer(NamedTuple):
    meaning: str
    """The same for answers that agree."""
    text: str


def answer_in(work: Work, task: Task) -> Answer | None:
    """`None` for a reply that is empty, declines, or settles on nothing that can be compared."""
    kind, text = task.grading.kind, work.extracted or ""
    if kind == "imported" and not text and usual_grader(task.answers, task.choices) == "number":
        found = final_number(without_reasoning(work.reply), task)
        text = found.text if found else ""
    elif kind in _WHOLE_REPLY and not (text and kind in ("regex", "imported")):
        reply = plain(abridged(without_reasoning(work.reply)))
        text = next(stated_answers(reply), reply)
        if len(text) > _LONGEST or abstains(reply, task):
            return None
    meaning = _meaning(text, task) if text.strip() else None
    return Answer(meaning, text.strip()) if meaning else None


def _meaning(text: str, task: Task) -> str | None:
    if task.grading.kind == "choice":
        return text if len(text) == 1 else None
    if task.grading.kind == "json":
        with contextlib.suppress(ValueError, RecursionError):
            return json.dumps(json.loads(text), sort_keys=True)
        return None  # it was cut short
    bare = undecorated(comparable(text))
    if task.grading.kind == "number" or is_number(bare):
        return _number(bare) or bare
    words = [_number(word) or word for word in _WORD.findall(bare)]
    telling = [word for word in words if not _PADDING.fullmatch(word)] or words
    if telling[:1] in (["yes"], ["no"]) and re.match(r"(?:yes|no)[.,!:;]", bare):
        return telling[0]
    asked = _echoes(task)
    own = [word for word in telling if word not in asked]
    return " ".join(telling if own in ([], ["not"]) else own)


def _echoes(task: Task) -> set[str]:
    """The question's words: "The capital of Australia is Canberra" says no more than "Canberra".

    There are none if the answer is among them, as in "Is Paris or Rome larger?".
    """
    told = sentences(abridged(task.prompt))
    question = comparable(" ".join([each for each in told if each.endswith("?")][-1:] or told[-1:]))
    is_offered = any(has_words(question, comparable(key)) for key in task.answers)
    return set() if is_offered else set(_WORD.findall(question))


def _number(text: str) -> str | None:
    found = numerals(without_latex(text)) or spelled_numerals(text)
    if len(found) != 1 or found[0].face is None or re.search(r"\d[^\W\d]|[^\W\d]\d", text):
        return None
    return str(found[0].face if found[0].unit == "%" else found[0].in_unit(""))
