"""Stored trials, laid out by configuration and task."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ownbench.errors import InputError, suggestion
from ownbench.harnesses import prompt_keys
from ownbench.records import Config, Entrant, Record, Result, Run, Suite, Task, cost_of
from ownbench.store import Store


class Cell(Record, frozen=True):
    """One configuration at one task."""

    task: Task
    prompt_key: str
    planned: int
    attempts: tuple[Result, ...]
    """The trials that count, graded or not."""
    failures: tuple[Result, ...]
    """The trials that the provider, the machine or the budget ended."""

    @property
    def scores(self) -> list[float]:
        return [result.score for result in self.attempts if result.score is not None]

    @property
    def missing(self) -> int:
        return max(self.planned, len(self.attempts)) - len(self.scores)

    def unasked(self) -> list[int]:
        """The numbers of the attempts that are still to be made."""
        used = {result.attempt for result in self.attempts}
        free = [number for number in range(1, self.planned + 1) if number not in used]
        return free[: max(0, self.planned - len(self.attempts))]

    def standing_failures(self) -> list[Result]:
        """The last failure of each attempt that has not been made good since."""
        last = {result.attempt: result for result in self.failures}
        return [last[number] for number in self.unasked() if number in last] if last else []


class Column(Record, frozen=True):
    entrant: Entrant
    cells: Sequence[Cell]

    @property
    def config(self) -> Config:
        return self.entrant.config


class Results(Record, frozen=True):
    suite: Suite
    run: Run
    """The run whose tasks, answer keys and judge these results are held to."""
    columns: Sequence[Column]


def cost(result: Result, config: Config) -> float | None:
    """A price that the user gives applies to earlier trials too, since it may be a correction."""
    if result.cost_usd is None or (config.price and not config.price.listed):
        return cost_of(result.usage, config.price)
    return result.cost_usd


def of_run(store: Store, run: Run, suite: Suite) -> Results:
    """Just the configurations, tasks and attempts that `run` asked for."""
    planned, most = _planned([run], suite), None if run.command == "record" else run.attempts
    columns = [_column(store, run, suite, entrant, planned, most) for entrant in run.entrants]
    return Results(suite, run, columns)


def of_suite(store: Store, runs: Sequence[Run], suite: Suite) -> Results:
    """Every configuration that has run on a suite, each as it was last defined, with all of its attempts."""
    columns = []
    for entrant in latest_entrants(runs):
        same = (entrant.fingerprint, entrant.series)
        its_runs = [
            run for run in runs if any((each.fingerprint, each.series) == same for each in run.entrants)
        ]
        try:
            columns.append(_column(store, runs[-1], suite, entrant, _planned(its_runs, suite), None))
        except InputError:
            columns.append(Column(entrant, ()))  # its template names a column that the suite has lost
    return Results(suite, runs[-1], columns)


def latest_entrants(runs: Sequence[Run]) -> list[Entrant]:
    """Attempts made by hand never take the place of a configuration that runs under the same name."""
    asked = [entrant for run in runs if run.attempts for entrant in run.entrants]
    latest = {(each.config.name, each.config.harness == "manual"): each for each in asked}
    return [
        replace(each, config=replace(each.config, name=f"{name} (by hand)"))
        if by_hand and (name, False) in latest
        else each
        for (name, by_hand), each in latest.items()
    ]


def runs_of(store: Store, suite_name: str | None) -> list[Run]:
    """The runs of a suite, or of the suite last run, oldest first."""
    runs = store.runs.graded()
    if not runs:
        raise InputError(
            "nothing has been run yet. Start with: ownbench run SUITE -m PROVIDER/MODEL", str(store.folder)
        )
    name = suite_name or runs[-1].suite.name
    if found := [run for run in runs if run.suite.name == name]:
        return found
    raise InputError(
        f"has not been run. {suggestion(name, dict.fromkeys(run.suite.name for run in runs))}", name
    )


def _planned(runs: Sequence[Run], suite: Suite) -> dict[str, int]:
    planned: dict[str, int] = {}
    for attempts, ids in sorted({(run.attempts, run.task_ids or ()) for run in runs if run.attempts}):
        planned |= dict.fromkeys(ids or (task.id for task in suite.tasks), attempts)
    return planned


def _column(
    store: Store, run: Run, suite: Suite, entrant: Entrant, planned: Mapping[str, int], most: int | None
) -> Column:
    keyed = zip(prompt_keys(suite.tasks, entrant.config), suite.tasks, strict=True)
    tasks = {key: task for key, task in keyed if task.id in planned}
    grade_keys = {key: run.grade_key(task) for key, task in tasks.items()}
    attempts: dict[str, tuple[Result, ...]] = {}
    failures: dict[str, tuple[Result, ...]] = {}
    for key, result in store.trials.results(entrant.fingerprint, entrant.series, grade_keys):
        kind = attempts if result.outcome.counts else failures
        kind[key] = (*kind.get(key, ()), result)
    cells = [
        Cell(task, key, planned[task.id], _in_order(attempts.get(key, ()))[:most], failures.get(key, ()))
        for key, task in tasks.items()
    ]
    return Column(entrant, cells)


def _in_order(attempts: tuple[Result, ...]) -> tuple[Result, ...]:
    """By number rather than by when they finished, which would favour short replies."""
    return attempts if len(attempts) < 2 else tuple(sorted(attempts, key=lambda result: result.attempt))
