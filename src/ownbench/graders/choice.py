"""The reply picks the right letter."""

import re
from string import ascii_uppercase

from ownbench.errors import InputError
from ownbench.graders.protocol import Grader, Tools, failed, passed
from ownbench.graders.reading import abstains, comparable, has_words, plain, stated_answers, undecorated
from ownbench.records import Task, Verdict
from ownbench.text import excerpt

_LETTERS_WITHOUT_CHOICES = ascii_uppercase[:10]
_LEADING = re.compile(
    r"(?:[\s*_`$\"'(\[{]|\\[(\[]|(?i:option|choice|letter)\b)*(?P<letter>[A-Za-z])(?![^\W_]|['.-]\w)(?P<rest>.*)"
)
_ANOTHER = re.compile(r"[\s*_$)\]]*(?:,|/|&|,? ?or\b|,? ?and\b)[\s*_$(\[]*([A-Z])\b(?! (?:is|are|was)\b)")
_NEXT_WORD = re.compile(r" +(\w+)")
_AFTER_A_LETTER = {"because", "since", "as", "is", "which", "or", "and", "given"}
_LABELLED_LINE = re.compile(r"[\s*_(\[]*([A-Z])[*_]*[.):\]][*_]*(?:\s|$)")
_MARKED = re.compile(
    r"\*\*\(?([A-Z])(?:[.)][^*\n]*)?\*\*|\(([A-Z])\)"
    r"|\b(?i:option|choice|choose|pick|select|go with|it's|it is) ([A-Z])\b(?![' ]\w)"
    r"|\b([A-Z]) is (?:the )?(?:correct|right|answer|best)\b"
)


class Choice(Grader, frozen=True):
    def check(self, task: Task) -> None:
        super().check(task)
        if len(task.choices) == 1 or len(task.choices) > len(ascii_uppercase):
            raise InputError('give from 2 to 26 choices: as a list, or in a table as "one | two | three".')
        for answer in task.answers:
            if _key_letter(answer, task) is None:
                raise InputError(
                    f'the answer "{excerpt(answer)}" is none of the choices. '
                    f"Give a letter from A to {_letters(task)[-1]}, or a choice's own words."
                )

    def inputs(self, task: Task) -> object:
        return task.answers, task.choices

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        keys = [_key_letter(answer, task) or "" for answer in task.answers]
        picked = _picked(plain(reply), task)
        if len(picked) != 1:
            return failed("the reply picks no single choice", ", ".join(sorted(picked)) or None, reply)
        (letter,) = picked
        if letter in keys:
            return passed(f"{letter} is the key", letter)
        return Verdict(0.0, f"{letter} is not {' or '.join(keys)}", letter)


def _letters(task: Task) -> str:
    return ascii_uppercase[: len(task.choices)] or _LETTERS_WITHOUT_CHOICES


def _key_letter(answer: str, task: Task) -> str | None:
    letter = answer.strip("(). ").upper()
    if len(letter) == 1 and letter in _letters(task):
        return letter
    return _spelled_out(answer, task)


def _spelled_out(text: str, task: Task) -> str | None:
    """The letter of the choice that `text` is, word for word."""
    wanted = undecorated(comparable(text))
    labelled = zip(ascii_uppercase, task.choices, strict=False)
    return next((letter for letter, choice in labelled if undecorated(comparable(choice)) == wanted), None)


def _picked(reply: str, task: Task) -> set[str]:
    """From the firmest sign to the weakest."""
    for stated in stated_answers(reply):
        if found := _opening(stated, task):
            return found
        if abstains(stated):
            return set()
        if len(named := _named(stated, task)) == 1:
            return named
    lines = [line for line in reply.splitlines() if line.strip()]
    for line in lines[-1:] + lines[:1]:
        if letter := _key_letter(undecorated(line).strip("[]"), task):
            return {letter}
    valid = set(_letters(task))
    labelled = {match[1] for line in lines if (match := _LABELLED_LINE.match(line))} & valid
    marked = {match[match.lastindex or 0] for match in _MARKED.finditer(reply)} & valid
    if abstains(reply):
        return set()
    return next((found for found in (labelled, marked, _named(reply, task)) if len(found) == 1), marked)


def _opening(stated: str, task: Task) -> set[str]:
    """The letters that a stated answer opens with. "A dog" and "I think" open with words."""
    if whole := _key_letter(undecorated(stated), task):
        return {whole}
    match = _LEADING.match(stated)
    if not match or (letter := match["letter"].upper()) not in _letters(task):
        return set()
    word = _NEXT_WORD.match(match["rest"])
    could_be_word = match["letter"].islower() or letter in "AI"
    if (
        word
        and could_be_word
        and word[1] not in _AFTER_A_LETTER
        and _spelled_out(match["rest"], task) != letter
    ):
        return set()
    another = _ANOTHER.match(match["rest"])
    return {letter, another[1]} if another and another[1] in _letters(task) else {letter}


def _named(text: str, task: Task) -> set[str]:
    """The choices whose words appear, leaving out any that is denied or is only part of a longer one."""
    flat = comparable(text)
    labelled = zip(ascii_uppercase, map(comparable, task.choices), strict=False)
    found = {letter: words for letter, words in labelled if has_words(flat, words)}
    return {
        letter
        for letter, words in found.items()
        if not any(words != other and has_words(other, words) for other in found.values())
        and f"not {words}" not in flat
    }
