"""Putting a probe's questions through the runner, under one budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from ownbench.analysis import Column, Results
from ownbench.errors import InputError
from ownbench.graders.reading import without_reasoning
from ownbench.records import Config, Ending, Grading, Outcome, Suite, Task, digest
from ownbench.running import Estimate, Order, Watcher, carry_out, estimate
from ownbench.running.planner import manifest, stored_results
from ownbench.store import Store


class Reply(NamedTuple):
    trial: str
    text: str
    """Empty if the model refused or said nothing."""
    is_whole: bool


class Asker:
    """With no watcher nothing is sent: it gives what is stored, and gathers estimates of the rest."""

    def __init__(self, store: Store, order: Order, watcher: Watcher | None) -> None:
        self.estimates: dict[str, Estimate] = {}
        """By purpose."""
        self.endings: list[Ending] = []
        self.problems: list[str] = []
        self.is_dry = watcher is None
        self._store = store
        self._order = order
        self._watcher = watcher

    @property
    def spent(self) -> float:
        spends = (ending.spend for ending in self.endings)
        return sum((each.models_usd + each.judge_usd + each.unconfirmed_usd for each in spends), 0.0)

    async def scores(self, purpose: str, config: Config, tasks: Sequence[Task]) -> dict[str, float]:
        """By id, for the tasks that got a grade."""
        return scores_of(await self._ask(purpose, config, tasks)) if tasks else {}

    async def replies(self, purpose: str, config: Config, questions: Sequence[Task]) -> dict[str, Reply]:
        """By id, for the questions that got one."""
        found = {}
        for cell in (await self._ask(purpose, config, questions)).cells if questions else ():
            for result in cell.attempts[:1]:
                said = without_reasoning(self._store.trials.transcript(result.trial).output)
                text = "" if result.outcome is Outcome.REFUSED else said
                found[cell.task.id] = Reply(result.trial, text, result.outcome is Outcome.OK)
        return found

    async def _ask(self, purpose: str, config: Config, tasks: Sequence[Task]) -> Column:
        budget = self._order.budget
        order = replace(
            self._order,
            command="probe",
            suite=Suite(self._order.suite.info, tuple(map(without_status, tasks))),
            tasks=tasks,
            configs=[config],
            attempts=1,
            judge=self._order.judge if any(task.judged for task in tasks) else None,
            budget=None if budget is None else max(0.0, budget - self.spent),
            origin=None,
            warnings=(),
        )
        if self._watcher is None:
            self.estimates[purpose] = estimate(self._store, order)
        elif results := await self._carry_out(order, self._watcher):
            return results.columns[0]
        return stored_results(self._store, manifest(self._store, order), order.suite).columns[0]

    async def _carry_out(self, order: Order, watcher: Watcher) -> Results | None:
        """Once anything has been paid for, a refusal must not keep that from being shown."""
        try:
            results = await carry_out(self._store, order, watcher)
        except InputError as error:
            if not any(ending.new_trials for ending in self.endings):
                raise
            self.problems.append(str(error))
            return None
        assert results.run.ending
        self.endings.append(ending := results.run.ending)
        self.problems += [f"{name} was stopped: {why}" for name, why in ending.stopped.items()]
        if ending.uncovered_usd is not None:
            self.problems.append("The budget ran out.")
        return results


def question(name: str, prompt: str, hoped_for: str) -> Task:
    """A request whose reply the probe reads for itself. Its stored grade says only if that was exact."""
    return Task(
        id=name, prompt=prompt, grading=Grading("exact"), answers=(hoped_for,), grade_key=digest(hoped_for)
    )


def plain_model(config: Config) -> Config | None:
    """What can be asked for text: the model behind a harness, without the prompts meant for tasks."""
    bare = msgspec.structs.replace(config, system=None, template=None)
    if config.harness in ("chat", "function"):
        return bare
    if config.model is None or config.login:
        return None
    blank = Config()
    of_agents = "harness", "harness_version", "command", "mounts", "env", "allow_hosts", "unboxed"
    return msgspec.structs.replace(bare, **{name: getattr(blank, name) for name in of_agents})


def without_status(task: Task) -> Task:
    """So that it is asked and read like any private task."""
    return msgspec.structs.replace(task, released=None, retired=None)


def scores_of(column: Column) -> dict[str, float]:
    means = zip(column.scores.tasks.tolist(), column.scores.means.tolist(), strict=True)
    return {column.tasks[position].id: mean for position, mean in means}


def sample(tasks: Sequence[Task], limit: int | None) -> list[Task]:
    """By hash, since files are often in order of difficulty. A higher limit keeps those of a lower."""
    return sorted(tasks, key=lambda task: digest(task.id))[:limit]
