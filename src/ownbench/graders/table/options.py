"""What a task file can say about a table."""

from ownbench.graders.protocol import Grader
from ownbench.records import Amount, Positive, Record

_USUAL_CAP = 0.5


class Column(Record, frozen=True, kw_only=True):
    tolerance: Amount | None = None
    relative: Amount | None = None
    """A tolerance as a share of the true value. The larger of the two holds."""
    circular: Positive | None = None
    """The value that is the same as 0, such as 360."""
    unit: str | None = None
    """What may follow a number."""
    exact: bool = False
    """Case, punctuation and zeros count."""
    scored: bool | None = None
    literal: str | None = None
    """The truth's column that has what the sheet says, if it is not NAME_literal."""

    @property
    def numeric(self) -> bool:
        return any(each is not None for each in (self.tolerance, self.relative, self.circular, self.unit))


class Options(Grader, frozen=True, kw_only=True):
    truth: str
    key: tuple[str, ...] = ()
    """With none, rows match by their order."""
    columns: dict[str, Column] | None = None
    constant: tuple[str, ...] = ()
    """Columns with one value throughout. They are scored as cells, so one slip does not unmatch every row."""
    relabel: str | None = None
    """The key column whose labels are the model's to choose."""
    relabel_within: tuple[str, ...] = ()
    """Key columns for each of whose values the labels start afresh."""
    where: dict[str, str] | None = None
    ignore: tuple[str, ...] = ()
    exclude: tuple[dict[str, str], ...] = ()
    """Rows that count neither way."""
    blank: tuple[str, ...] = ()
    """Further ways to write an empty cell."""
    extra_row_penalty: Amount = 0.0
    duplicate_row_penalty: Amount | None = None
    max_penalty: Amount | None = None
    output: str = "submission.json"
    instructions: bool = True
    """Whether to add the columns and the format to the prompt."""

    def penalty(self, invented: int, repeated: int) -> float:
        extra = self.extra_row_penalty
        duplicate = extra if self.duplicate_row_penalty is None else self.duplicate_row_penalty
        cap = max(_USUAL_CAP, extra, duplicate) if self.max_penalty is None else self.max_penalty
        return min(cap, extra * invented + duplicate * repeated)
