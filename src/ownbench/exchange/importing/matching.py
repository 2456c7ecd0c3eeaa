"""Which of a configuration's trials in a log are new, and whether they can join those that are stored."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownbench.errors import InputError
from ownbench.exchange.importing.batch import UNNUMBERED, Batch
from ownbench.store import Frame, Ints
from ownbench.text import excerpt

HELD = -2
"""In place of an attempt's number, for a trial that is not to be stored."""

# Programs round as they save, so figures are compared to so many decimals.
_DECIMALS = {"score": 6, "hard_fail": 0, "cost_usd": 6, "seconds": 1, "finished": 0}

Figures = Mapping[str, NDArray[Any]]


class _Entry(NamedTuple):
    row: int
    attempt: int
    result: tuple[float, ...] | None
    """`None` is missing."""


def numbered(batch: Batch, rows: Ints) -> Ints:
    """The number of each attempt, as a series of its own would have them. A row said twice is held."""
    figures = figures_of(batch, rows)
    numbers = figures["attempt"].astype(np.int64)
    slots = figures["task"].astype(np.int64) << 32 | numbers
    if (numbers != UNNUMBERED).all() and np.diff(np.sort(slots)).all():
        return numbers
    for _, entries in _by_task(figures, list(_DECIMALS)):
        taken: dict[int, _Entry] = {}
        others, ids = [], set()
        for entry in sorted(entries, key=lambda each: each.result is None):
            own = batch.own_ids.get(int(rows[entry.row])) if batch.own_ids else None
            first = taken.setdefault(entry.attempt, entry)
            # Teammates each have an attempt 1, which their ids tell apart.
            if entry.attempt == UNNUMBERED or (first is not entry and own and own not in ids):
                others.append(entry.row)
            elif first is not entry:
                if entry.result not in (None, first.result):
                    raise _said_twice(batch, int(rows[first.row]), int(rows[entry.row]))
                numbers[entry.row] = HELD
            ids.add(own)
        for row, number in zip(sorted(others), _free(taken), strict=False):
            numbers[row] = number
    return numbers


def joined(figures: Figures, numbers: Ints, stored: Figures) -> Ints | None:
    """The numbers under which the trials join a stored series, or `None` if they contradict it."""
    shared = [
        name
        for name in _DECIMALS
        if name == "score" or not (np.isnan(figures[name]).all() or np.isnan(stored[name]).all())
    ]
    is_numbered = (figures["attempt"] != UNNUMBERED).any()
    found = _joined({**figures, "attempt": numbers}, stored, shared, is_numbered)
    if found is None and is_numbered and (numbers == 0).any() and numbers.max() > 0:
        # The same rows may have come before without their numbers, and been counted from 1.
        shifted = _joined({**figures, "attempt": numbers + (numbers != HELD)}, stored, shared, True)
        return shifted if shifted is not None and (shifted == HELD).all() else None
    return found


def figures_of(batch: Batch, rows: Ints) -> dict[str, NDArray[Any]]:
    return {name: batch.rows[name][rows] for name in ("task", "attempt", *_DECIMALS)}


def figures_in(frame: Frame, imports: Collection[float]) -> Figures:
    """A trial that came with no time has that of its import."""
    figures = {name: getattr(frame, name).astype(float) for name in ("task", "attempt", *_DECIMALS)}
    figures["finished"][np.isin(frame.finished, list(imports))] = np.nan
    return figures


def _joined(figures: Figures, stored: Figures, shared: Sequence[str], is_numbered: bool) -> Ints | None:
    numbers = figures["attempt"].astype(np.int64)
    ours = _by_task(figures, shared)
    task, entries = -1, list[_Entry]()
    for stored_task, held in _by_task(stored, shared):
        while task < stored_task:
            task, entries = next(ours, (sys.maxsize, []))
        if task == stored_task:
            changes = (_by_number if is_numbered else _by_result)(entries, held)
            if changes is None:
                return None
            for row, number in changes.items():
                numbers[row] = number
    return numbers


def _by_number(entries: Sequence[_Entry], held: Sequence[_Entry]) -> dict[int, int] | None:
    """A score makes good a missing trial, and a missing one takes nothing away."""
    results, tried = {(each.attempt, each.result) for each in held}, {each.attempt for each in held}
    scored = {each.attempt for each in held if each.result}
    changes = {}
    for row, attempt, result in entries:
        if (attempt, result) in results or (result is None and attempt in tried):
            changes[row] = HELD
        elif attempt in scored:
            return None
    return changes


def _by_result(entries: Sequence[_Entry], held: Sequence[_Entry]) -> dict[int, int] | None:
    """With no numbers, order means nothing: one side's results must all be among the other's."""
    unmatched = Counter(each.result for each in held if each.result)
    changes = {each.row: HELD for each in entries}
    new = []
    for row, _, result in entries:
        if result and unmatched[result]:
            unmatched[result] -= 1
        elif result:
            new.append(row)
    if new and unmatched.total():
        return None
    tried = {each.attempt for each in held}
    gaps = sorted(tried - {each.attempt for each in held if each.result})
    missing = [each.row for each in entries if each.result is None]
    made_good = gaps[len(missing) :]
    changes.update(zip(new, made_good, strict=False))
    further = sorted(new[len(made_good) :] + missing[len(gaps) + unmatched.total() :])
    changes.update(zip(further, _free(tried), strict=False))
    return changes


def _by_task(figures: Figures, compared: Sequence[str]) -> Iterator[tuple[int, list[_Entry]]]:
    order = np.argsort(figures["task"], kind="stable")
    order = order[figures["attempt"][order] != HELD]
    tasks, attempts = figures["task"][order], figures["attempt"][order].astype(np.int64)
    results = np.empty((len(order), len(compared)))
    for at, name in enumerate(compared):
        results[:, at] = np.nan_to_num(figures[name][order].round(_DECIMALS[name]), nan=-1)
    starts = np.flatnonzero(np.diff(tasks, prepend=-1, append=-1)).tolist()
    for start, end in pairwise(starts):
        part = (each[start:end].tolist() for each in (order, attempts, results))
        entries = zip(*part, strict=True)
        yield int(tasks[start]), [_Entry(row, n, tuple(r) if r[0] >= 0 else None) for row, n, r in entries]


def _free(taken: Collection[int]) -> Iterator[int]:
    return (number for number in count(1) if number not in taken)


def _said_twice(batch: Batch, first: int, second: int) -> InputError:
    row = batch.rows[second]
    config, task = batch.configs[int(row["config"])].name, batch.tasks[int(row["task"])].id
    return InputError(
        f'attempt {int(row["attempt"])} of "{excerpt(config)}" at "{excerpt(task)}" has another result at '
        f"{batch.place(first)}. Number the attempts apart, or put each run in a file of its own.",
        batch.place(second),
    )
