"""The results that an audit may go by, with each model as one witness."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ownbench.analysis import Column, Results
from ownbench.records import Config, Task
from ownbench.stats import Floats
from ownbench.stats.items import rates_without
from ownbench.store import Flags, Ints

_VARIANT = re.compile(
    r"\s*[\[(].*|:(?:free|nitro|floor|thinking|online|latest)$|[-@](?:20\d\d-?\d\d-?\d\d|latest)$"
    r"|[-_.:](?:fp\d+|bf16|int\d|awq|gptq|gguf|q\d(?:_\w+)?)$"
)


class Graded(NamedTuple):
    trial: str
    config: int
    score: float
    abstained: bool
    hard_fail: bool


def model_of(config: Config) -> str:
    """Whatever the host, settings, harness, date stamp or quantization. Failing a model, its own name."""
    name = config.model.rpartition("/")[2].casefold() if config.model else config.name
    while (shorter := _VARIANT.sub("", name)) not in (name, ""):
        name = shorter
    return name


class Panel:
    """Arrays have a row for each configuration or model and a column for each task. NaN is not tried."""

    def __init__(self, tasks: Sequence[Task], results: Results) -> None:
        stored = {task.id: at for at, task in enumerate(results.suite.tasks)}
        known = [task for task in tasks if task.id in stored]
        self.changed = [task for task in known if _differs(task, results.suite.tasks[stored[task.id]])]
        changed = {task.id for task in self.changed}
        self.tasks = [task for task in known if task.id not in changed]
        self._stored: Ints = np.array([stored[task.id] for task in self.tasks], dtype=int)
        self.grade_keys = [results.run.grade_key(results.suite.tasks[at]) for at in self._stored]
        self._columns = [
            column
            for column in results.columns
            if not column.config.is_baseline and len(column.scores.rows(self._stored))
        ]
        self.configs = [column.config.name for column in self._columns]
        self.model_names = [model_of(column.config) for column in self._columns]
        """For each configuration."""
        self.models = list(dict.fromkeys(self.model_names))
        self.attempts, self.passes, self.scores = map(self._laid_out, ("attempts", "passes", "means"))
        self.tried: Flags = ~np.isnan(self.attempts)

    @cached_property
    def is_missing(self) -> Flags:
        """For each task, whether a trial that was asked for has no score."""
        wanted = np.array([np.maximum(each.planned, each.made)[self._stored] for each in self._columns])
        return np.asarray((wanted > np.nan_to_num(self.attempts)).any(axis=0))

    @cached_property
    def is_regular(self) -> Flags:
        """For each configuration, whether it ran at least half as many tasks as any other."""
        counts = self.tried.sum(axis=1)
        return np.asarray(2 * counts >= counts.max())

    @cached_property
    def by_model(self) -> Floats:
        """The share of attempts that passed, averaged over a model's configurations."""
        members = np.array([[name == model for name in self.model_names] for model in self.models], float)
        with np.errstate(invalid="ignore"):
            return np.asarray(members @ np.nan_to_num(self.passes / self.attempts) / (members @ self.tried))

    @cached_property
    def witnesses(self) -> Ints:
        """For each task, how many models have a score."""
        return np.asarray((~np.isnan(self.by_model)).sum(axis=0))

    @cached_property
    def rates(self) -> Floats:
        """How often each model passes the other tasks."""
        return rates_without(self.by_model)

    def graded(self, at: int) -> Iterator[Graded]:
        for config, (column, starts) in enumerate(zip(self._columns, self._starts, strict=True)):
            frame = column.counted
            for row in range(starts[self._stored[at]], starts[self._stored[at] + 1]):
                if column.is_scored[row]:
                    marks = bool(frame.abstained[row]), bool(frame.hard_fail[row])
                    yield Graded(frame.trial[row].decode(), config, float(frame.score[row]), *marks)

    @cached_property
    def _starts(self) -> list[list[int]]:
        return [[0, *np.cumsum(column.made).tolist()] for column in self._columns]

    def _laid_out(self, field: str) -> Floats:
        def row(column: Column) -> Floats:
            values = np.full(len(column.tasks), np.nan)
            values[column.scores.tasks] = getattr(column.scores, field)
            return values[self._stored]

        return np.array([*map(row, self._columns)]).reshape(len(self._columns), len(self.tasks))


def _differs(task: Task, stored: Task) -> bool:
    """Whether the stored results are of another question, or were graded by another key."""
    if stored.is_imported:
        return False
    fields = ("prompt", "choices", "history", "system", "grade_key", "pass_threshold")
    return any(getattr(task, name) != getattr(stored, name) for name in fields)
