"""Each configuration's score over time. The fields are the keys of the JSON."""

from datetime import datetime

from ownbench.analysis.differences import Difference
from ownbench.analysis.formats import UNKNOWN, dollars, gap, gap_span, percent, span
from ownbench.analysis.parts import Document, Interval, Page, Part, Table
from ownbench.text import counted

_HEADER = ("date (UTC)", "run", "suite", "commit", "what is new", "score", "95% interval", "tasks", "cost")
_OF_CHANGE = ("change", "95% interval", "beyond noise")


class Change(Part, frozen=True, kw_only=True):
    """From the entry before, on their common tasks."""

    difference: float
    interval: Interval
    p_value: float
    beyond_noise: bool
    tasks: int


class Entry(Part, frozen=True, kw_only=True):
    """A configuration as one run left it."""

    date: datetime
    run: str
    command: str
    suite_version: str
    commit: str | None
    dirty: bool | None
    """Whether there were uncommitted changes."""
    score: float
    interval: Interval
    tasks: int
    trials: int
    new_trials: int
    """0 where stored trials were graded another way."""
    missing: int
    cost_usd: float | None
    """Of all its trials, new or not. `None` unless the cost of every one is known."""
    differences: list[Difference]
    """From the entry before, which is their `b`."""
    change: Change | None

    def row(self) -> list[str]:
        news = [each.in_words() for each in self.differences]
        trials = f"{self.new_trials:,} of {counted(self.trials, 'trial')}" if self.new_trials else "grades"
        change = self.change
        compared = [UNKNOWN] * len(_OF_CHANGE)
        if change:
            on = "" if change.tasks == self.tasks else f" on {change.tasks:,}"
            verdict = ("better" if change.difference > 0 else "worse") if change.beyond_noise else "no"
            compared = [gap(change.difference) + on, gap_span(change.interval), verdict]
        return [
            f"{self.date:%Y-%m-%d %H:%M}",
            self.run[:8],
            self.suite_version[:8],
            self.commit[:8] + "+" * bool(self.dirty) if self.commit else UNKNOWN,
            ", ".join(news) or trials,
            percent(self.score),
            span(self.interval),
            f"{self.tasks:,}" + (f" ({counted(self.missing, 'trial')} missing)" if self.missing else ""),
            dollars(self.cost_usd),
            *compared,
        ]


class Timeline(Part, frozen=True, kw_only=True):
    name: str
    entries: list[Entry]
    """Oldest first."""


class History(Document, frozen=True, kw_only=True):
    suite: str
    configs: list[Timeline]
    notes: list[str]

    def page(self) -> Page:
        tables = [
            Table(each.name, [*_HEADER, *_OF_CHANGE], [entry.row() for entry in each.entries], words=5)
            for each in self.configs
        ]
        return Page(f"History of {self.suite}", [], tables, self.notes)
