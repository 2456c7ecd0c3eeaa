"""A log that has been read and checked, and waits to be stored."""

import math
import os
from array import array
from collections.abc import Iterator
from datetime import UTC
from itertools import islice
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.exchange.importing.protocol import Log, OutsideConfig, OutsideTask, OutsideTrial
from ownbench.text import excerpt

R = TypeVar("R", OutsideConfig, OutsideTask)

UNNUMBERED = -1
CHUNK = 16_384
_FIGURES = ("config", "task", "attempt", "score", "hard_fail", "cost_usd", "seconds", "finished")
_LAYOUT = np.dtype([(name, float) for name in _FIGURES])
_NO_CONFIG, _NO_TASK = OutsideConfig(""), OutsideTask("")
_MOST_ATTEMPTS = 2**31 - 2


class Batch:
    """Only figures stay in memory. The trials themselves wait in `spool`, which batches may share."""

    def __init__(self, log: Log, name: str, config: str | None, spool: IO[bytes]) -> None:
        self.name = name
        self.suite = log.suite
        self.configs: list[OutsideConfig] = []
        self.tasks: list[OutsideTask] = []
        self.own_ids: dict[int, str] = {}
        """By row, for the trials that ownbench exported."""
        self._config_at: dict[str, int] = {}
        self._task_at: dict[str, int] = {}
        self._varying: set[str] = set()
        self._unsteady: set[str] = set()
        self._spool = spool
        self._chunks: list[tuple[int, int]] = []
        figures, trials = array("d"), iter(log.trials)
        while chunk := list(islice(trials, CHUNK)):
            for trial in chunk:
                if trial.id:
                    self.own_ids[len(figures) // len(_FIGURES)] = trial.id
                figures.extend(self._figures(trial))
            bare = [replace(trial, config=_NO_CONFIG, task=_NO_TASK) for trial in chunk]
            self._set_aside(msgspec.msgpack.encode(bare))
        self.rows = np.frombuffer(figures, _LAYOUT)
        """`config` and `task` are positions in `configs` and `tasks`. Unknown is NaN."""
        self.notes = list(log.notes)
        self._name_configs(config)
        if "tags" in self._unsteady:
            self.configs = [replace(each, tags=()) for each in self.configs]
            self.notes.append(f"The tags in {name} vary within a configuration, so they were left out.")
        if "date" in self._unsteady:
            self.tasks = [replace(each, date=None) for each in self.tasks]
            self.notes.append(
                f"The dates in {name} vary within a task, so they were left out. "
                "If they are those of the trials, use --column when=date"
            )
        if self._varying:
            self.tasks = [_without(task, self._varying) for task in self.tasks]

    def trials(self) -> Iterator[list[OutsideTrial]]:
        """In the order of `rows`, and without their configurations and tasks."""
        for start, size in self._chunks:
            self._spool.seek(start)
            yield msgspec.msgpack.decode(self._spool.read(size), type=list[OutsideTrial])

    def place(self, row: int) -> str:
        return next(islice(self.trials(), row // CHUNK, None))[row % CHUNK].place or self.name

    def _set_aside(self, chunk: bytes) -> None:
        try:
            self._chunks.append((self._spool.seek(0, os.SEEK_END), self._spool.write(chunk)))
            self._spool.flush()
        except OSError as error:
            problem = f"cannot be held while it is checked ({error.strerror})."
            raise InputError(f"{problem} Point TMPDIR at a disk with room.", self.name) from None

    def _figures(self, trial: OutsideTrial) -> tuple[float, ...]:
        place = trial.place or self.name
        if trial.score is not None and not 0 <= trial.score <= 1:
            raise InputError(f"a score must be from 0 to 1, not {trial.score:g}. Take another metric.", place)
        if trial.attempt is not None and not 0 <= trial.attempt <= _MOST_ATTEMPTS:
            raise InputError(f"an attempt cannot have the number {trial.attempt}. Count from 0 or 1.", place)
        when = trial.when and (trial.when if trial.when.tzinfo else trial.when.replace(tzinfo=UTC))
        return (
            self._enter(trial.config, trial.config.name, self.configs, self._config_at, place),
            self._enter(trial.task, trial.task.id, self.tasks, self._task_at, place),
            UNNUMBERED if trial.attempt is None else trial.attempt,
            math.nan if trial.score is None else trial.score,
            trial.hard_fail is not None,
            _amount(trial.cost_usd, "a cost", place),
            _amount(trial.seconds, "a time", place),
            when.timestamp() if when else math.nan,
        )

    def _enter(self, record: R, name: str, known: list[R], positions: dict[str, int], place: str) -> int:
        at = positions.setdefault(name, len(known))
        if at == len(known):
            known.append(record)
        elif known[at] != record:
            known[at] = self._joined(known[at], record, name, place)
        return at

    def _joined(self, first: R, second: R, name: str, place: str) -> R:
        """What either says. They must agree on whatever bears on a figure or on what it belongs to."""
        found: dict[str, Any] = {}
        for field in first.__struct_fields__:
            one, other = getattr(first, field), getattr(second, field)
            if other in (None, (), one):
                continue
            if one in (None, ()):
                found[field] = other
            elif field in ("tags", "date"):
                self._unsteady.add(field)
            elif field == "metadata":
                self._varying |= {key for key in one if other.get(key, one[key]) != one[key]}
                found[field] = other | one
            elif field not in ("prompt", "answer"):
                raise InputError(
                    f'"{excerpt(name)}" has {field} {excerpt(str(other))} here, and {excerpt(str(one))} '
                    "above. Make them agree, or give the two different names.",
                    place,
                )
        return replace(first, **found)

    def _name_configs(self, name: str | None) -> None:
        if name is None and "" in self._config_at:
            first = int(np.argmax(self.rows["config"] == self._config_at[""]))
            if len(self.configs) > 1:
                raise InputError("this names no configuration. Name one, or remove it.", self.place(first))
            mend = "Give it with -c NAME, or name its column with --column config=NAME."
            raise InputError(f"does not say which configuration this is. {mend}", self.name)
        if name is not None:
            if len(self.configs) > 1:
                names = excerpt(", ".join(each.name or "(none)" for each in self.configs))
                raise InputError(f"holds several configurations ({names}). Remove -c.", self.name)
            self.configs = [replace(each, name=name) for each in self.configs]


def _amount(value: float | None, what: str, place: str) -> float:
    if value is not None and not 0 <= value < math.inf:
        raise InputError(f"{what} must be 0 or more, not {value:g}. Mend or remove it.", place)
    return math.nan if value is None else value


def _without(task: OutsideTask, keys: set[str]) -> OutsideTask:
    kept = {key: value for key, value in (task.metadata or {}).items() if key not in keys}
    return replace(task, metadata=kept or None)
