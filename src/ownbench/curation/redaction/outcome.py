"""What was covered where. This is both the result and the record that is kept."""

from typing import Literal

from ownbench.analysis.parts import Part
from ownbench.records import Record

Treatment = Literal["real", "decoy", "moved_decoy", "photo", "no_room"]


class Box(Record, frozen=True):
    """In pixels, from the top left of the upright page."""

    x: int
    y: int
    width: int
    height: int
    colour: str

    @property
    def area(self) -> tuple[slice, slice]:
        """Its rows and columns in an array."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


class Copy(Part, frozen=True):
    """One page of an original."""

    file: str
    """Its path under the output folder."""
    original: str
    page: int
    treatment: Treatment
    boxes: list[Box]
    content: str
    """A hash of the copy."""


class Redaction(Part, frozen=True):
    out: str
    record: str
    seed: int
    copies: list[Copy]
    notes: list[str]

    @property
    def complete(self) -> bool:
        """Whether every sheet has a box, real or not."""
        return all(copy.treatment != "no_room" for copy in self.copies)
