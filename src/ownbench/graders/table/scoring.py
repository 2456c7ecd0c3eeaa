"""From a submitted table and its truth to a verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from ownbench.graders.table.causes import Causes
from ownbench.graders.table.options import Options
from ownbench.graders.table.truth import Cells, Key, Truth, TruthRow
from ownbench.records import Cause, ColumnCount, TableCounts, Verdict, WrongCell
from ownbench.text import column_key, counted, excerpt

_MOST_KEPT_ROWS = 1000  # of those that are invented or repeated; the counts are always whole
_KEPT_OF_A_CELL = 500


class Pairing(NamedTuple):
    given: dict[Key, Cells]
    """By the truth's key."""
    invented: list[Cells]
    repeated: list[Cells]
    """Those that a later row with the same key replaced."""


def score(truth: Truth, options: Options, rows: Sequence[Cells], *, readable: bool = True) -> Verdict:
    pairing = _paired(truth, options, rows)
    causes = Causes(truth) if truth.knows_the_sheet else None
    wrong = [cell for row in truth.counted for cell in _wrong(truth, row, pairing.given.get(row.key), causes)]
    found = [row for row in truth.counted if row.key in pairing.given]
    size, missed = len(truth.counted), Counter(cell.column for cell in wrong)
    cells = size * len(truth.scored)
    free = sum(
        field.constant or "" in row.cells[field.name].texts for row in truth.counted for field in truth.scored
    )
    counts = TableCounts(
        columns={
            each.title: ColumnCount(size - missed[each.title], size, each.scored) for each in truth.cells
        },
        rows=size,
        found=len(found),
        invented=len(pairing.invented),
        repeated=len(pairing.repeated),
        readable=readable,
        blank_score=free / cells,
        causes=dict(Counter(cell.cause for cell in wrong if cell.scored and cell.cause)) if causes else None,
        chances=causes.chances(found) if causes else None,
    )
    right = cells - sum(cell.scored for cell in wrong)
    penalty = options.penalty(counts.invented, counts.repeated)
    details = {
        "wrong_cells": msgspec.to_builtins(wrong),
        "invented_rows": _shown(truth, pairing.invented),
        "repeated_rows": _shown(truth, pairing.repeated),
        "relabelled": _renamed(truth, options, pairing),
        "penalty": penalty,
    }
    reason = _reason(right, cells, counts, penalty)
    return Verdict(max(0.0, right / cells - penalty), reason, details=details, table=counts)


def _paired(truth: Truth, options: Options, rows: Sequence[Cells]) -> Pairing:
    """Of rows with one key the last counts, so that offering several gains nothing."""
    last: dict[Key, Cells] = {}
    repeated: list[tuple[Key, Cells]] = []
    keyless = []
    for at, cells in enumerate(rows):
        key = truth.key_of(cells, at)
        key = truth.by_key[key].key if key in truth.by_key else key
        if "" in key:
            keyless.append(cells)
            continue
        if key in last:
            repeated.append((key, last[key]))
        last[key] = cells
    if options.relabel:
        from ownbench.graders.table.relabelling import relabelled  # it loads NumPy

        true_keys = relabelled(truth, options, last)
    else:
        true_keys = {key: key for key in last}
    owners = {key: truth.by_key[true] for key, true in true_keys.items() if true in truth.by_key}
    return Pairing(
        given={row.key: last[key] for key, row in owners.items()},
        invented=[cells for key, cells in last.items() if key not in owners] + keyless,
        repeated=[cells for key, cells in repeated if not (key in owners and owners[key].excluded)],
    )


def _wrong(truth: Truth, row: TruthRow, given: Cells | None, causes: Causes | None) -> Iterator[WrongCell]:
    fields = [
        field
        for field in truth.cells
        if given is None or not field.rule.accepts(row.cells[field.name], given.get(field.name, ""))
    ]
    if not fields:
        return
    why: dict[str, Cause] = {}
    if given is None:
        why = {field.name: "omitted" for field in fields}
    elif causes:
        why = causes.of(row, given, fields)
    label = truth.label(row)
    for field in fields:
        literal = row.literals.get(field.name)
        yield WrongCell(
            row=label,
            column=field.title,
            expected=row.cells[field.name].wordings,
            given=None if given is None else given.get(field.name, "")[:_KEPT_OF_A_CELL],
            literal=literal.wordings[0] if literal else None,
            cause=why.get(field.name),
            scored=field.scored,
        )


def _shown(truth: Truth, rows: Sequence[Cells]) -> list[dict[str, str]]:
    return [
        {field.title: cells.get(field.name, "")[:_KEPT_OF_A_CELL] for field in truth.asked}
        for cells in rows[:_MOST_KEPT_ROWS]
    ]


def _renamed(truth: Truth, options: Options, pairing: Pairing) -> list[dict[str, Any]]:
    """The rows that were found under another label."""
    return [
        {"row": truth.label(truth.by_key[key]), "given": excerpt(cells[field.name])}
        for at, field in enumerate(truth.keys)
        if field.name == column_key(options.relabel or "")
        for key, cells in pairing.given.items()
        if field.rule.value(cells[field.name]) != key[at]
    ]


def _reason(right: int, cells: int, counts: TableCounts, penalty: float) -> str:
    rows = {"missing": counts.rows - counts.found, "invented": counts.invented, "repeated": counts.repeated}
    parts = [f"{right:,} of {counted(cells, 'cell')} right"]
    parts += [f"{counted(count, 'row')} {how}" for how, count in rows.items() if count]
    return ", ".join(parts) + (f", less a penalty of {penalty:.4g}" if penalty else "")
