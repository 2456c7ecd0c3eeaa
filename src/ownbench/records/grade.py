"""Opinions of trials."""

from typing import Any

from ownbench.records.base import Record
from ownbench.records.money import Usage
from ownbench.records.table import TableCounts
from ownbench.records.trial import Outcome, Transcript

AUDIT = "audit"
"""The grader's name on an audit, whose flags count beside whichever grade holds."""


class Verdict(Record, frozen=True):
    """What a grader hands back."""

    score: float | None
    """From 0 to 1, or `None` if the grader failed."""
    reason: str
    extracted: str | None = None
    abstained: bool = False
    hard_fail: str | None = None
    """A breach that scores 0, whatever else was right."""
    flags: tuple[str, ...] = ()
    """What is only suspicious, for a person to look at."""
    details: dict[str, Any] | None = None
    """The grader's evidence, such as test results and their log."""
    cost_usd: float | None = None
    transcript: Transcript | None = None
    """The exchange with a judge, if there was one."""
    table: TableCounts | None = None


class Grade(Record, frozen=True):
    id: str
    trial: str
    key: str
    grader: str
    graded: float
    """Seconds since 1970."""
    verdict: Verdict


class Result(Record, frozen=True):
    """As much of a trial and its current grade as analysis needs. There can be millions of these."""

    trial: str
    outcome: Outcome
    attempt: int
    finished: float
    seconds: float | None
    usage: Usage | None
    cost_usd: float | None
    served_model: str | None
    served_host: str | None
    score: float | None = None
    abstained: bool = False
    hard_fail: bool = False
    flagged: bool = False
    problem: str | None = None
    """Why the trial or its grading failed."""
    judged: bool = False
    judge_cost_usd: float | None = None
    table: TableCounts | None = None
