"""Where one submitted table differs from its truth."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from ownbench.analysis.formats import UNKNOWN
from ownbench.analysis.parts import Table
from ownbench.records import TableCounts, WrongCell
from ownbench.text import counted, excerpt

_SHOWN_ROWS = 100


def mistakes(counts: TableCounts, details: Mapping[str, Any]) -> Iterator[Table]:
    """`details` are those of the table grader's verdict."""
    if cells := msgspec.convert(details.get("wrong_cells", ()), list[WrongCell]):
        header = ["row", "column", "expected", "given", "the sheet says", "cause"]
        yield _listed("wrong cell", len(cells), header, [_wrong(cell) for cell in cells])
    for kind, count in (("invented", counts.invented), ("repeated", counts.repeated)):
        if rows := details.get(f"{kind}_rows"):
            yield _listed(f"{kind} row", count, list(rows[0]), [[*map(_cell, row.values())] for row in rows])
    if renamed := details.get("relabelled"):
        labels = [[", ".join(each["row"].values()), each["given"]] for each in renamed]
        yield _listed("relabelled row", len(labels), ["row", "the reply's label"], labels)


def _listed(noun: str, count: int, header: list[str], rows: Sequence[list[str]]) -> Table:
    more = f", of which --json has more than these {_SHOWN_ROWS}" if count > _SHOWN_ROWS else ""
    return Table(counted(count, noun) + more, header, list(rows[:_SHOWN_ROWS]), words=len(header))


def _wrong(cell: WrongCell) -> list[str]:
    return [
        ", ".join(cell.row.values()),
        cell.column if cell.scored else f"{cell.column} (not scored)",
        excerpt(" or ".join(map(_cell, cell.expected)), 40),
        "(no row)" if cell.given is None else _cell(cell.given),
        UNKNOWN if cell.literal is None else _cell(cell.literal),
        cell.cause or UNKNOWN,
    ]


def _cell(text: str) -> str:
    return excerpt(text, 40) or "(blank)"
