"""The units of work, and what each gives back. All can be pickled."""

from pathlib import Path
from typing import NamedTuple

from ownbench.contamination.scanning.formats import Format
from ownbench.contamination.scanning.matching import Sighting


class Shard(NamedTuple):
    """A file or a piece of one, as a path or as bytes in hand; or some documents."""

    name: str | None
    source: Path | bytes | list[str]
    size: int
    """The bytes that it stands for, to show progress by."""
    fields: tuple[str, ...] = ()
    start: int = 0
    """In bytes. For documents, how many came before them."""
    format: Format | None = None
    """Given for a piece of a plain file, which is `size` bytes from `start` and cannot tell for itself."""
    overlap: bytes = b""
    """The words after a piece of a text file, so that a passage across the cut is found."""
    row_group: int | None = None
    """For a piece of a Parquet file. `start` is then the rows before it."""


class Problem(NamedTuple):
    line: int | None
    text: str


class Partial(NamedTuple):
    """Its lines are counted from the start of the shard."""

    grams: list[int]
    best: dict[int, Sighting]
    documents: int = 0
    lines: int = 0
    has_words: bool = False
    fields_seen: frozenset[str] = frozenset()
    problem: Problem | None = None
    """The first reason why some of it was not read."""
