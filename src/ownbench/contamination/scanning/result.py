"""What a scan found."""

from collections import Counter
from typing import Literal

from ownbench.analysis.formats import percent
from ownbench.analysis.parts import Document, Page, Part, Table
from ownbench.text import counted, excerpt

Status = Literal["flagged", "below_threshold", "not_found", "unknown", "too_short", "boilerplate"]

_MOST_ROWS = 50


class Match(Part, frozen=True, kw_only=True):
    """The one document that has the most of a part. A long one is weighed a piece at a time."""

    file: str | None
    document: int
    """From 1: a line of a text or JSONL file, a row, or a place in a list."""
    passage: str
    matched_grams: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.document}" if self.file else f"document {self.document}"


class Overlap(Part, frozen=True, kw_only=True):
    total_grams: int
    matched_grams: int
    contamination_rate: float | None
    flagged: bool
    status: Status
    boilerplate_grams: int
    """Left out of the other counts."""
    match: Match | None


class ScannedItem(Overlap, frozen=True, kw_only=True):
    id: str
    place: str | None
    """The task's own file and line."""
    parts: dict[str, Overlap]


class Unread(Part, frozen=True, kw_only=True):
    file: str | None
    line: int | None
    problem: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.problem}" if place else self.problem


class Scan(Document, frozen=True, kw_only=True):
    suite: str | None
    n: int
    threshold: float
    complete: bool
    files: int
    documents: int
    flagged: list[str]
    items: list[ScannedItem]
    unread: list[Unread]
    notes: list[str]

    def page(self) -> Page:
        source = f" in {counted(self.files, 'file')}" if self.files else ""
        heading = f"{self.suite or 'Tasks'} against {counted(self.documents, 'document')}{source}"
        unread = [str(each) for each in self.unread[:_MOST_ROWS]]
        if len(self.unread) > _MOST_ROWS:
            unread.append(f"--json names {len(self.unread) - _MOST_ROWS:,} more that were not wholly read.")
        footing = (
            "A scan finds copies in this corpus, not paraphrases, translations or what else a model saw."
        )
        return Page(heading, self._verdict(), self._tables(), [*unread, *self.notes], footing)

    def _verdict(self) -> list[str]:
        have = Counter(item.status for item in self.items)
        unscanned = have["too_short"] + have["boilerplate"]
        scanned = counted(len(self.items) - unscanned, "scanned task")
        rule = (
            f"{percent(self.threshold)} or more of a part's {self.n}-word runs"
            if self.threshold
            else f"{counted(self.n, 'word')} in a row"
        )
        lines = [f"Flagged: {len(self.flagged):,} of {scanned}, for sharing {rule} with the corpus."]
        if unscanned == len(self.items):
            lines = ["No task could be scanned, so nothing is known."]
        if not self.complete:
            lines.insert(0, "Incomplete: some of the corpus was not read, and any task may be in that part.")
        if have["below_threshold"]:
            lines.append(f"Matched, but below the threshold: {counted(have['below_threshold'], 'task')}.")
        return lines

    def _tables(self) -> list[Table]:
        found = [
            (item, name, part, part.match)
            for item in self.items
            for name, part in item.parts.items()
            if part.match
        ]
        found.sort(key=lambda each: -(each[2].contamination_rate or 0))
        rows = [
            [
                item.id,
                name,
                match.place,
                "yes" if part.flagged else "no",
                f"{part.matched_grams:,} of {part.total_grams:,}",
                percent(part.contamination_rate),
            ]
            for item, name, part, match in found[:_MOST_ROWS]
        ]
        passages = [
            f'{item.id} ({name}{f", {item.place}" if item.place else ""}): "{excerpt(match.passage, 160)}"'
            for item, name, _, match in found[:_MOST_ROWS]
        ]
        if len(found) > _MOST_ROWS:
            passages.append(f"--json has {len(found) - _MOST_ROWS:,} more.")
        return [Table("", ["task", "part", "where", "flagged", "n-grams", "rate"], rows, 4, passages)]
