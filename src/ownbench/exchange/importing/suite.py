"""An imported suite as the store has it, and where a log's trials stand against it."""

import hashlib
from typing import NamedTuple

import numpy as np

from ownbench.exchange.importing import matching
from ownbench.exchange.importing.batch import Batch
from ownbench.exchange.importing.definitions import is_other_setup, with_config
from ownbench.exchange.importing.matching import HELD
from ownbench.records import IMPORTED, Entrant, Run, digest
from ownbench.store import Flags, Ints, Keys, Store


class Placing(NamedTuple):
    """What becomes of one configuration's trials in a log."""

    entrant: Entrant
    rows: Ints
    numbers: Ints
    """Of each row's attempt, or `HELD`."""
    matched: int = 0
    """The rows that were found in the store."""
    is_redefined: bool = False
    replaces: Run | None = None
    """For a new series, the last run of the one that it contradicts."""
    earlier: Run | None = None
    """For trials that are all in a series that has since been replaced, its last run."""


class StoredSuite:
    def __init__(self, store: Store, name: str, runs: list[Run]) -> None:
        """`runs` are all those in the store."""
        self.name = name
        self.runs = [run for run in runs if run.suite.name == name]
        self.tasks = store.runs.suite(self.runs[-1]).tasks if self.runs else ()
        self._store = store

    def place(self, batch: Batch, wanted: Flags) -> list[Placing]:
        """For each configuration that has any of the `wanted` rows."""
        ids = [task.id for task in batch.tasks]
        keys = Keys(ids, [IMPORTED] * len(ids)) if self.runs else None
        each_ones = (
            np.flatnonzero(wanted & (batch.rows["config"] == at)) for at in range(len(batch.configs))
        )
        return [self._place(batch, rows, keys) for rows in each_ones if len(rows)]

    def _place(self, batch: Batch, rows: Ints, keys: Keys | None) -> Placing:
        outside = batch.configs[int(batch.rows["config"][rows[0]])]
        numbers = matching.numbered(batch, rows)
        past = self._series(outside.name)
        if not past or keys is None:
            # The first series has the same name everywhere, so that teammates' imports add up.
            first = Entrant(config=with_config(None, outside), fingerprint=digest((self.name, outside.name)))
            return Placing(first, rows, numbers)
        figures, imports = matching.figures_of(batch, rows), [run.started.timestamp() for run in self.runs]
        (last, present), growth = past[0], None
        for run, entrant in past:
            if is_other_setup(entrant.config, outside):
                continue
            stored = matching.figures_in(self._store.trials.frame(entrant.identity, keys), imports)
            if (found := matching.joined(figures, numbers, stored)) is None:
                continue
            matched = int((found == HELD).sum() - (numbers == HELD).sum())
            if entrant is present:
                config = with_config(present.config, outside)
                entrant = Entrant(config=config, fingerprint=present.fingerprint, series=present.series)
                growth = Placing(entrant, rows, found, matched, is_redefined=config != present.config)
            if (found == HELD).all():
                return (
                    growth
                    if growth and growth.numbers is found
                    else Placing(entrant, rows, found, matched, earlier=run)
                )
        if growth:
            return growth
        config = with_config(None if is_other_setup(present.config, outside) else present.config, outside)
        content = hashlib.sha256(b"".join(each.tobytes() for each in figures.values())).hexdigest()
        series = digest((present.series, outside, content))[:16]
        return Placing(
            Entrant(config=config, fingerprint=present.fingerprint, series=series),
            rows,
            numbers,
            replaces=last,
        )

    def _series(self, name: str) -> list[tuple[Run, Entrant]]:
        """Each with its last run, the present one first."""
        found: dict[tuple[str, str], tuple[Run, Entrant]] = {}
        for run in reversed(self.runs):
            for entrant in run.entrants:
                if entrant.config.name == name:
                    found.setdefault(entrant.identity, (run, entrant))
        return list(found.values())
