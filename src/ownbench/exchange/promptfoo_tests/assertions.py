"""A test's assertions as the options of a grader."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.exchange.promptfoo_tests.cases import Case
from ownbench.exchange.promptfoo_tests.losses import CannotCarry, Losses
from ownbench.exchange.promptfoo_tests.nunjucks import render
from ownbench.exchange.promptfoo_tests.references import References, is_reference, listed
from ownbench.exchange.promptfoo_tests.rows import comma_list
from ownbench.graders.assertions.checks import RUBRIC, SET, TESTS, Check
from ownbench.records import Amount
from ownbench.suites.documents import parse_yaml
from ownbench.validation import as_data, as_text, convert, place_of, require_mapping

_RUBRICS = (RUBRIC, "model-graded-closedqa")
_REASONS = {
    **dict.fromkeys(("javascript", "python", "ruby"), "code is never run; rewrite it as a script grader"),
    **dict.fromkeys(("cost", "latency"), "it is not about the reply; limit it with ownbench gate"),
}
_CHANGES = {"transform": "it transforms the reply with code", "normalizeUnicode": "it normalises Unicode"}


class Carrier:
    """Carries over the assertions of one case, and keeps the places of those that it cannot."""

    def __init__(self, case: Case, references: References, losses: Losses) -> None:
        self.dropped: list[str] = []
        self._case = case
        self._references = references
        self._losses = losses

    def joined(self, group: Mapping[str, Any], place: str) -> Check:
        """A test's or a set's assertions as one check."""
        before = len(self.dropped)
        checks = tuple(filter(None, (self._carried(each, place) for each in listed(group.get("assert")))))
        if not checks:
            some = len(self.dropped) > before
            raise CannotCarry("none of its assertions carries over" if some else "it has no assertions")
        threshold = _number(group, "threshold", place)
        if threshold is not None and len(self.dropped) > before:
            raise CannotCarry("its threshold counts an assertion that does not carry over")
        return Check(SET, threshold=threshold, checks=checks)

    def _carried(self, written: Any, outer: str) -> Check | None:
        assertion = require_mapping(written, "an assertion", outer)
        place, kind = place_of(assertion, fallback=outer), as_text(assertion.get("type") or "untyped")
        try:
            check = self.joined(assertion, place) if kind == SET else self._check(kind, assertion, place)
        except CannotCarry as reason:
            self._losses.add(place, f"the {kind} assertion", str(reason))
            self.dropped.append(kind)
            return None
        weight = _number(assertion, "weight", place)
        return check if weight in (None, 1) else replace(check, weight=weight)

    def _check(self, kind: str, assertion: Mapping[str, Any], place: str) -> Check:
        base = kind.removeprefix("not-")
        if base not in (*TESTS, *_RUBRICS):
            raise CannotCarry(_REASONS.get(base, "no check here gives the same verdict"))
        for key, reason in _CHANGES.items():
            if as_data(assertion.get(key)):
                raise CannotCarry(reason)
        threshold = _number(assertion, "threshold", place)
        if base in _RUBRICS:
            if threshold is not None or "rubricPrompt" in {**assertion, **self._case.test["options"]}:
                raise CannotCarry("it has a threshold or a judge's prompt of its own")
            kind = kind.replace(base, RUBRIC)
        value = self._filled(as_data(assertion.get("value")), place)
        try:
            check = Check(kind, _typed(base, value), threshold if base == "levenshtein" else None)
            check.require_sound()
        except InputError as error:
            raise CannotCarry(error.problem.rpartition(". ")[0] or error.problem) from None
        return check

    def _filled(self, value: Any, place: str) -> Any:
        if isinstance(value, list):
            return [self._filled(each, place) if isinstance(each, str) else each for each in value]
        if is_reference(value):
            return as_data(self._references.value(value, place))
        return render(value, self._case.variables) if isinstance(value, str) else value


def passing_reply(checks: Sequence[Check]) -> str | None:
    """A reply made of what the checks ask for, if it passes them all."""
    if any(each.kind == RUBRIC for each in checks):
        return None
    wanted = [each for each in checks if each.type.startswith(("equals", "starts", "contains", "icontains"))]
    pieces = [
        listed(each.value)[: None if each.type.endswith("-all") else 1]
        for each in sorted(wanted, key=lambda each: each.type != "starts-with")
        if each.type != "contains-json"
    ]
    exact = [as_text(each.value) for each in wanted if each.type == "equals"]
    reply = exact[0] if exact else " ".join(as_text(piece) for each in pieces for piece in each)
    try:
        return reply if reply and all(each.test()(reply) != each.is_negated for each in checks) else None
    except TimeoutError:
        return None


def _typed(kind: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if kind.endswith(("-any", "-all")):
        return comma_list(value)
    if kind.endswith("-json"):
        return as_data(next(iter(parse_yaml(value, "the schema")), None))
    return int(value) if kind == "word-count" and value.strip().isdecimal() else value


def _number(values: Mapping[str, Any], key: str, place: str) -> Any:
    return None if values.get(key) is None else convert(Amount, values[key], key, place)
