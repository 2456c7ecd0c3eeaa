"""What a grader is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from ownbench.errors import InputError
from ownbench.functions import UserFunction
from ownbench.graders.abstention import abstains
from ownbench.providers import Client
from ownbench.records import Record, Task, Verdict
from ownbench.text import excerpt


@dataclass(frozen=True)
class Tools:
    """What a run lends to its graders."""

    judge: Client | None = None
    functions: Mapping[str, UserFunction] = field(default_factory=dict)


class Grader(Record, frozen=True):
    """A subclass's fields are its options in a task file."""

    shorthand: ClassVar[str | None] = None
    """The option that `grader: {kind: VALUE}` sets."""
    slow: ClassVar[bool] = False
    """It runs beside the asking rather than between requests."""
    judged: ClassVar[bool] = False
    opaque: ClassVar[bool] = False
    """It runs code that can change unseen, so every run grades afresh."""

    def files(self) -> Sequence[str]:
        """The paths that the options name. A change to one of them means new grades."""
        return ()

    def check(self, task: Task) -> None:
        """Raise `InputError` if `task` cannot be graded. This runs before any money is spent."""
        if not task.answers:
            raise InputError('this task has no answer. Give it one, or "grader: abstain" if there is none.')

    def inputs(self, task: Task) -> object:
        """What the grader reads of the task. A change to that means new grades."""
        return task.answers

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        """`reply` has had any reasoning removed."""
        raise NotImplementedError


def passed(reason: str, extracted: str) -> Verdict:
    return Verdict(1.0, reason, extracted)


def failed(reason: str, extracted: str | None, task: Task, reply: str) -> Verdict:
    """A failure, told apart from an abstention for the sake of calibration."""
    if abstains(reply, task):
        return Verdict(0.0, "abstained, though there is an answer", excerpt(reply, 200), abstained=True)
    return Verdict(0.0, reason, extracted)


def expected(task: Task) -> str:
    return " or ".join(f'"{excerpt(answer, 60)}"' for answer in task.answers)


def read_score(value: object) -> Verdict:
    """A verdict from a user's code: a score from 0 to 1, or `{"score": ..., "reason": ...}`."""
    given = value if isinstance(value, Mapping) else {"score": value}
    score = given.get("score")
    if isinstance(score, str) or not hasattr(score, "__float__") or not 0 <= float(score) <= 1:
        return Verdict(None, f"the grader gave {excerpt(repr(value))}, which is not a score from 0 to 1")
    extracted = given.get("extracted")
    reason = str(given.get("reason") or f"the grader gave {float(score):g}")
    return Verdict(float(score), reason, None if extracted is None else str(extracted))
