"""Cells of a table's truth that most models read in one other way."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ownbench.curation.health.actions import Commands
from ownbench.curation.health.findings import Finding
from ownbench.curation.health.panel import Panel
from ownbench.graders.numerals import is_number, numerals
from ownbench.graders.reading import comparable
from ownbench.records import WrongCell
from ownbench.store import Store
from ownbench.text import counted, excerpt


class _Cell(NamedTuple):
    row: tuple[tuple[str, str], ...]
    column: str


def wrong_cells(panel: Panel, store: Store, commands: Commands) -> Iterator[Finding]:
    for at, task in enumerate(panel.tasks):
        if task.grading.kind != "table" or not (np.nan_to_num(panel.scores[:, at], nan=1) < 1).any():
            continue
        if not (cells := sorted(_disputed(panel, store, at), key=lambda cell: -len(cell["agreeing"]))):
            continue
        first = cells[0]
        is_likely = len(first["agreeing"]) == first["answered"] > 2
        where = ", ".join([*first["row"].values(), first["column"]])
        more = f" The same goes for {counted(len(cells) - 1, 'other cell')}." if cells[1:] else ""
        yield Finding(
            kind="wrong_key",
            task=task.id,
            place=task.place or None,
            confidence="likely" if is_likely else "possible",
            summary=(
                f"{'Likely' if is_likely else 'Possible'}: {len(first['agreeing'])} of {first['answered']} "
                f'models read "{excerpt(first["answer"], 40)}" at {excerpt(where, 60)}, '
                f'and the truth is "{excerpt("|".join(first["key"]), 40)}".{more}'
            ),
            evidence={"cells": cells},
            action="Look at the sheet. If they are right, mend the truth and grade again.",
            commands=commands.replies(panel, at) + commands.grade(),
        )


def _disputed(panel: Panel, store: Store, at: int) -> Iterator[dict[str, Any]]:
    trials = list(panel.graded(at))
    work = store.trials.work({each.trial: panel.grade_keys[at] for each in trials})
    tables = Counter(panel.model_names[each.config] for each in trials)
    silent: dict[_Cell, Counter[str]] = defaultdict(Counter)
    readings: dict[tuple[_Cell, str], list[tuple[str, WrongCell]]] = defaultdict(list)
    for trial in trials:
        model = panel.model_names[trial.config]
        listed = store.trials.details(work[trial.trial]).get("wrong_cells", [])
        for wrong in msgspec.convert(listed, list[WrongCell]):
            cell, given = _Cell(tuple(wrong.row.items()), wrong.column), _meaning(wrong.given or "")
            if not given:
                silent[cell][model] += 1
            # Where the truth knows what the sheet says and overrules it, copying is the failure being tested.
            elif wrong.scored and given != _meaning(wrong.literal or ""):
                readings[cell, given].append((model, wrong))
    for (cell, _), readers in readings.items():
        answered = tables - silent[cell]
        counts = Counter(model for model, _ in readers)
        agreeing = [model for model, count in counts.items() if 2 * count > answered[model]]
        if len(agreeing) >= 2 and 2 * len(agreeing) > len(answered):
            _, wrong = readers[0]
            yield {
                "row": wrong.row,
                "column": wrong.column,
                "key": list(wrong.expected),
                "answer": wrong.given,
                "agreeing": agreeing,
                "answered": len(answered),
            }


def _meaning(cell: str) -> str:
    text = comparable(cell)
    return "".join(f"{each.face}{each.unit}" for each in numerals(text)) if is_number(text) else text
