"""What an audit of a suite finds, and how it reads."""

from collections.abc import Iterator
from typing import Any, Literal

from ownbench.analysis.formats import percent, span
from ownbench.analysis.parts import Document, Interval, Page, Part, Table
from ownbench.text import counted

Kind = Literal[
    "wrong_key",
    "unsteady_grader",
    "inverted",
    "released_copy",
    "public_fix",
    "near_duplicate",
    "solved_by_none",
    "solved_by_all",
    "flaky",
    "old_fix",
    "thin_category",
]
TITLES: dict[Kind, str] = {
    "wrong_key": "Keys that may be wrong",
    "unsteady_grader": "The same work, graded differently",
    "inverted": "Strong models fail and weak ones pass",
    "released_copy": "Copies of released tasks",
    "public_fix": "Fixes that may be public",
    "near_duplicate": "Near-duplicates",
    "solved_by_none": "Solved by none",
    "solved_by_all": "Solved by all",
    "flaky": "Passed on some attempts only",
    "old_fix": "Old fixes",
    "thin_category": "Thin categories",
}
"""Those that make a score wrong come before those that only waste money."""
_SHOWN = 3


class Finding(Part, frozen=True, kw_only=True):
    kind: Kind
    task: str | None
    """`None` for a category."""
    place: str | None
    confidence: Literal["observed", "likely", "possible"] = "observed"
    summary: str
    evidence: dict[str, Any]
    action: str
    commands: list[str]


class Unchecked(Part, frozen=True, kw_only=True):
    kinds: list[Kind]
    reason: str


class Saturation(Part, frozen=True, kw_only=True):
    best: str
    score: float
    interval: Interval
    tasks: int
    """Those that the best configuration has a score on."""
    saturated: bool
    compared: int
    """The tasks with enough results to be in one of the three shares below, which are of their points."""
    solved_by_all: float | None
    solved_by_none: float | None
    mixed: float | None

    def sentences(self) -> Iterator[str]:
        best = f"{self.best}, scores {percent(self.score)} (95% interval {span(self.interval)})"
        state = "The suite is close to saturated. " if self.saturated else ""
        yield f"{state}The best configuration, {best} on {counted(self.tasks, 'task')}."
        if self.compared:
            yield (
                f"Of the points in {counted(self.compared, 'task')}, {percent(self.solved_by_all)} are "
                f"solved by all, {percent(self.solved_by_none)} by none, "
                f"and {percent(self.mixed)} have mixed results."
            )


class SuiteAudit(Document, frozen=True, kw_only=True):
    suite: str
    tasks: int
    """The private ones, which are all that is audited."""
    configs: list[str]
    models: list[str]
    """Configurations of one model count as one witness."""
    saturation: Saturation | None
    counts: dict[Kind, int]
    findings: list[Finding]
    unchecked: list[Unchecked]

    def page(self) -> Page:
        heading = f"{self.suite}: {counted(self.tasks, 'private task')}"
        if self.configs:
            heading += (
                f", {counted(len(self.configs), 'configuration')} of {counted(len(self.models), 'model')}"
            )
        found = f"{counted(len(self.findings), 'finding')}." if self.findings else "No findings"
        if not self.findings:
            found += " among the checks that could be made." if self.unchecked else "."
        verdict = [found, *(self.saturation.sentences() if self.saturation else ())]
        tables = [self._table(kind) for kind, count in self.counts.items() if count]
        return Page(heading, verdict, tables, [each.reason for each in self.unchecked])

    def _table(self, kind: Kind) -> Table:
        found = [each for each in self.findings if each.kind == kind]
        first, more = found[0], len(found) - _SHOWN
        rows = [
            [each.task or each.evidence["category"], f"{each.summary} ({each.place})"]
            if each.place
            else [each.task or each.evidence["category"], each.summary]
            for each in found[:_SHOWN]
        ]
        remarks = [f"{more:,} more, in --json."] if more > 0 else []
        remarks.append(f"For {rows[0][0]}: {first.action}" if len(found) > 1 else first.action)
        header = ["task" if first.task else "category", "evidence"]
        return Table(f"{TITLES[kind]}: {len(found):,}", header, rows, 2, remarks, commands=first.commands)
