"""One check, and what each type of check asks of a reply."""

import re
from collections.abc import Callable
from typing import Any

from ownbench.errors import InputError, suggestion
from ownbench.graders.assertions import in_json
from ownbench.graders.assertions.javascript import SPACES, as_string, code_units, compiled, matches
from ownbench.records import Amount, Record
from ownbench.text import excerpt
from ownbench.validation import as_text

SET = "assert-set"
RUBRIC = "llm-rubric"

Test = Callable[[str], bool]

_WORD = re.compile(f"[^{SPACES}]+")
_USUAL_DISTANCE = 5


class Check(Record, frozen=True):
    type: str
    value: Any = None
    threshold: Amount | None = None
    weight: Amount = 1.0
    checks: "tuple[Check, ...]" = ()
    """The members of a set."""

    @property
    def kind(self) -> str:
        return self.type.removeprefix("not-")

    @property
    def is_negated(self) -> bool:
        return self.type != self.kind

    @property
    def caption(self) -> str:
        return self.type if self.value is None else f'{self.type} "{excerpt(as_text(self.value), 60)}"'

    def flat(self) -> "list[Check]":
        """The checks that look at the reply."""
        return [each for member in self.checks for each in member.flat()] if self.type == SET else [self]

    def require_sound(self) -> None:
        if (self.type == SET) != bool(self.checks):
            raise InputError(f'"checks" goes with the type {SET}, which needs at least one. Mend it.')
        for member in self.checks:
            member.require_sound()
        if self.kind == RUBRIC:
            _text(self)
        elif self.type != SET:
            self.test()

    def test(self) -> Test:
        """Before any "not-"."""
        if self.kind not in TESTS:
            raise InputError(f'unknown check "{excerpt(self.type)}". {suggestion(self.kind, TESTS)}')
        return TESTS[self.kind](self)


def _text(check: Check) -> str:
    if isinstance(check.value, bool) or not isinstance(check.value, str | int | float) or check.value == "":
        raise InputError(f"{check.type} needs text as its value. Give it some.")
    return as_string(check.value)


def _equals(check: Check) -> Test:
    if check.value is None:
        raise InputError(f"{check.type} needs a value. Give it one.")
    if isinstance(check.value, dict | list):
        return lambda reply: any(in_json.same(check.value, value) for value in in_json.whole(reply))
    return lambda reply: reply == as_string(check.value)


def _contains(check: Check) -> Test:
    name, _, how_many = check.kind.partition("-")
    if how_many and not (isinstance(check.value, list) and check.value):
        raise InputError(f"{check.type} needs a list as its value. Give it one.")
    fold: Callable[[str], str] = str.lower if name == "icontains" else str
    wanted = [fold(each) for each in (map(as_string, check.value) if how_many else [_text(check)])]
    return lambda reply: (any if how_many == "any" else all)(map(fold(reply).__contains__, wanted))


def _starts_with(check: Check) -> Test:
    start = _text(check)
    return lambda reply: reply.startswith(start)


def _regex(check: Check) -> Test:
    compiled(pattern := _text(check))
    return lambda reply: matches(pattern, reply)


def _json(check: Check) -> Test:
    fits = in_json.fitting(check.value)
    values = in_json.whole if check.kind == "is-json" else in_json.objects
    return lambda reply: any(map(fits, values(reply)))


def _word_count(check: Check) -> Test:
    bounds = check.value if isinstance(check.value, dict) else dict.fromkeys(("min", "max"), check.value)
    least, most = bounds.get("min", 0), bounds.get("max", float("inf"))
    numbers = all(isinstance(each, int | float) for each in (least, most))
    if not (bounds and bounds.keys() <= {"min", "max"} and numbers and least <= most):
        raise InputError(f'{check.type} needs a number, or "min" and "max", as its value. Mend it.')
    return lambda reply: bool(least <= len(_WORD.findall(reply)) <= most)


def _levenshtein(check: Check) -> Test:
    wanted = code_units(_text(check))
    most = int(_USUAL_DISTANCE if check.threshold is None else check.threshold)
    return lambda reply: _within(most, wanted, code_units(reply))


def _within(most: int, one: str, other: str) -> bool:
    """Whether so many edits turn one text into the other. Only the band that could do it is filled."""
    if abs(len(one) - len(other)) > most:
        return False
    above = {column: column for column in range(min(most, len(other)) + 1)}
    for line, letter in enumerate(one, 1):
        row = {0: line}
        for column in range(max(1, line - most), min(len(other), line + most) + 1):
            row[column] = min(
                above[column - 1] + (letter != other[column - 1]),
                above.get(column, most) + 1,
                row.get(column - 1, most) + 1,
            )
        above = row
    return above[len(other)] <= most


TESTS: dict[str, Callable[[Check], Test]] = {
    "equals": _equals,
    **{f"{case}contains{how_many}": _contains for case in ("", "i") for how_many in ("", "-any", "-all")},
    "starts-with": _starts_with,
    "regex": _regex,
    "is-json": _json,
    "contains-json": _json,
    "word-count": _word_count,
    "levenshtein": _levenshtein,
}
