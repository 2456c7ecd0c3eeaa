"""What the table grader finds."""

from typing import Literal

from ownbench.records.base import Record

Cause = Literal["misread", "copied", "changed", "mismatched", "omitted"]
"""Why a cell is wrong.

- misread: it is neither the truth nor what the sheet says.
- copied: it is what the sheet says, which should have been corrected.
- changed: a good value was replaced on purpose, as far as can be told.
- mismatched: it belongs to another row.
- omitted: its row is not there.
"""
REASONING: tuple[Cause, ...] = ("copied", "changed", "mismatched")


class ColumnCount(Record, frozen=True):
    right: int
    cells: int
    scored: bool = True


class TableCounts(Record, frozen=True, kw_only=True):
    """One submitted table against its truth. These add up over trials."""

    columns: dict[str, ColumnCount]
    rows: int
    """Those of the truth, less any that are excluded."""
    found: int = 0
    invented: int = 0
    repeated: int = 0
    readable: bool = True
    blank_score: float = 0.0
    """What the right keys and constants would score with every other cell left blank."""
    causes: dict[Cause, int] | None = None
    """Wrong scored cells. `None` where the truth does not say what the sheet reads."""
    chances: dict[Cause, int] | None = None
    """For each kind of reasoning failure, the scored cells of rows that were found where it could happen."""

    @property
    def perfect(self) -> bool:
        all_right = all(each.right == each.cells for each in self.columns.values() if each.scored)
        return self.readable and all_right and not (self.invented or self.repeated or self.found < self.rows)


class WrongCell(Record, frozen=True, kw_only=True):
    """Kept in a grade's details, under "wrong_cells"."""

    row: dict[str, str]
    """The truth's key."""
    column: str
    expected: tuple[str, ...]
    """Any one of these is right. A blank is the empty text."""
    given: str | None
    """`None` where the row is not there."""
    literal: str | None = None
    """What the sheet says, where that is not the truth."""
    cause: Cause | None = None
    scored: bool = True
