"""The one-to-one renaming of a reply's labels that scores best.

A label keeps its new name in every group of rows (each year, say), so rows that were matched wrongly
across groups still cost.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from ownbench.graders.table.assignment import cheapest_pairs
from ownbench.graders.table.cells import Value
from ownbench.graders.table.layout import Field
from ownbench.graders.table.options import Options
from ownbench.graders.table.reply import Unreadable
from ownbench.graders.table.truth import Cells, Key, Truth, TruthRow
from ownbench.text import column_key

_PARTS_OF_A_CELL = 100  # a smaller gain than one of these counts as a tie
_SPARE_LABELS = 1000  # beyond twice the truth's; memory grows with the product of the two


def relabelled(truth: Truth, options: Options, given: Mapping[Key, Cells]) -> dict[Key, Key]:
    """The truth's key for each given key whose label has found a partner."""
    names = [field.name for field in truth.keys]
    at = names.index(column_key(options.relabel or ""))
    within = [n for n, name in enumerate(names) if name in map(column_key, options.relabel_within)]
    scopes: defaultdict[Key, tuple[list[TruthRow], dict[Key, Cells]]] = defaultdict(lambda: ([], {}))
    for row in truth.rows:
        scopes[tuple(row.key[n] for n in within)][0].append(row)
    for key, cells in given.items():
        if key[at] != "":
            scopes[tuple(key[n] for n in within)][1][key] = cells
    spared = options.penalty(1, 0) * len(truth.counted) * len(truth.scored)
    renamed: dict[Key, Key] = {}
    for rows, theirs in scopes.values():
        if rows and theirs:
            labels = _best_labels(rows, theirs, at, truth.scored, spared)
            renamed |= {
                key: (*key[:at], labels[key[at]], *key[at + 1 :]) for key in theirs if key[at] in labels
            }
    return renamed


def _best_labels(
    rows: Sequence[TruthRow], given: Mapping[Key, Cells], at: int, fields: Sequence[Field], spared: float
) -> dict[Value, Value]:
    """`spared` is the penalty for an invented row, in cells."""
    # Sorted, so that the order of a reply's rows cannot decide a tie.
    ours = {label: n for n, label in enumerate(dict.fromkeys(row.key[at] for row in rows))}
    theirs = {label: n for n, label in enumerate(sorted({key[at] for key in given}, key=str))}
    if len(theirs) > 2 * len(ours) + _SPARE_LABELS:
        raise Unreadable(f"has {len(theirs):,} labels, which is too many to match with {len(ours):,}")
    groups: defaultdict[Key, tuple[list[TruthRow], list[Key]]] = defaultdict(lambda: ([], []))
    for row in rows:
        groups[row.key[:at] + row.key[at + 1 :]][0].append(row)
    for key in given:
        groups[key[:at] + key[at + 1 :]][1].append(key)

    # Ties go to the renaming that finds more rows, and then to labels that stay as they are.
    # Whole numbers keep ties exact.
    for_a_row = len(ours) + 1
    for_a_cell = float(for_a_row * (len(rows) + 1) * _PARTS_OF_A_CELL)
    for_being_found = round(spared * for_a_cell) + for_a_row
    costs = np.zeros((len(theirs), len(ours)))
    for group, keys in groups.values():
        if group and keys:
            right = np.zeros((len(keys), len(group)), np.uint16)
            for field in fields:
                right += _fits(field, group, [given[key].get(field.name, "") for key in keys])
            partners = np.array([ours[row.key[at]] for row in group])
            for key, cells in zip(keys, right, strict=True):
                costs[theirs[key[at]]][partners] -= cells * for_a_cell + for_being_found
    for label in ours.keys() & theirs.keys():
        costs[theirs[label], ours[label]] -= 1
    our_labels, their_labels = list(ours), list(theirs)
    return {their_labels[row]: our_labels[column] for row, column in cheapest_pairs(costs)}


def _fits(field: Field, rows: Sequence[TruthRow], cells: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each cell would be right in each row. Once sorted, the right numbers lie together."""
    values = {cell: field.rule.value(cell) for cell in set(cells)}
    numbers = sorted({value for value in values.values() if isinstance(value, Decimal)})
    texts = {value for value in values.values() if isinstance(value, str)}
    in_order: list[Value] = [*numbers, *texts]
    rank = {value: n for n, value in enumerate(in_order)}
    fits = np.zeros((len(rank), len(rows)), np.bool_)
    for n, row in enumerate(rows):
        if not row.excluded:
            expected = row.cells[field.name]
            for low, high in expected.spans:
                fits[bisect_left(numbers, low) : bisect_right(numbers, high), n] = True
            for text in expected.texts & texts:
                fits[rank[text], n] = True
    return fits.take([rank[values[cell]] for cell in cells], axis=0)
