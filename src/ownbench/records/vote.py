"""The arena's ballots and votes."""

from typing import Literal

from ownbench.records.base import Record
from ownbench.records.journal import Entry

Choice = Literal["left", "right", "tie", "both bad", "skip"]


class Style(Record, frozen=True):
    """Counts in an answer as the voter saw it."""

    length: int = 0
    """In characters."""
    headings: int = 0
    lists: int = 0
    """Their items."""
    bold: int = 0
    code_blocks: int = 0


class Contender(Record, frozen=True):
    trial: str
    style: Style


class Ballot(Entry, frozen=True, kw_only=True):
    """Two answers that were put to one voter. Their browser gets only the `id`, which is random."""

    suite: str
    voter: str
    task: str
    left: Contender
    right: Contender

    @property
    def topic(self) -> str:
        return self.suite


class Vote(Entry, frozen=True, kw_only=True):
    """Its `id` follows from its ballot's, so the journal takes only the first."""

    suite: str
    ballot: str
    choice: Choice

    @property
    def topic(self) -> str:
        return self.suite
