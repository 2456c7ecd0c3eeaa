"""What every result is made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

Interval = tuple[float, float]


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1
    """How many columns, from the left, hold words rather than figures."""
    remarks: Sequence[str] = ()
    commands: Sequence[str] = ()
    """To be pasted, so they are neither wrapped nor escaped."""


class Page(NamedTuple):
    """A result as text, for any medium to draw. A table with no rows is not drawn."""

    heading: str
    verdict: Sequence[str]
    tables: Sequence[Table]
    notes: Sequence[str]
    footing: str | None = None
    appendix: Table | None = None
    """For readers who are sent the result. The terminal leaves it out."""


class Part(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields are keys of the JSON. Unlike a stored record's, every one is always written."""


class Document(Part, frozen=True, kw_only=True):
    """The whole result of a command."""

    def page(self) -> Page:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The same as `--json` prints."""
        return dict(msgspec.json.decode(msgspec.json.encode(self)))

    def to_markdown(self) -> str:
        from ownbench.analysis.markdown import as_markdown

        return as_markdown(self.page())

    def _repr_markdown_(self) -> str:
        return self.to_markdown()
