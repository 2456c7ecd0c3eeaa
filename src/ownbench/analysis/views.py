"""Which stored trials belong in the report of a run, or of a suite."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from ownbench.analysis.results import Cell, Column, Results
from ownbench.errors import InputError, suggestion
from ownbench.harnesses import prompt_keys
from ownbench.records import Entrant, Result, Run, Suite
from ownbench.store import Store


def of_run(store: Store, run: Run, suite: Suite) -> Results:
    """Just the configurations, tasks and attempts that `run` asked for."""
    planned, most = _planned([run], suite), None if run.command == "record" else run.attempts
    columns = [
        Column(entrant, [cell for cell in _cells(store, run, suite, entrant, planned, most) if cell.planned])
        for entrant in run.entrants
    ]
    return Results(suite, run, columns, sweeps=[run] if run.sweep else [])


def of_suite(store: Store, runs: Sequence[Run], suite: Suite) -> Results:
    """Every configuration that has run on a suite, each as it was last defined, with all of its trials.

    One with nothing to show, such as a mistyped model, is left out unless it is the very last that was run.
    """
    last = runs[-1]
    columns, shown = [], set()
    for entrant in latest_entrants(runs):
        planned = _planned([run for run in runs if entrant.identity in _identities(run)], suite)
        try:
            cells = list(_cells(store, last, suite, entrant, planned, None))
        except InputError:
            cells = []  # its template names a column that the suite has lost
        just_run = last.attempts and entrant.identity in _identities(last)
        if just_run or entrant.config.is_baseline or any(cell.attempts for cell in cells):
            columns.append(Column(entrant, cells))
            shown.add(entrant.identity)
    earlier = {
        entrant.config.name: run.id
        for run in runs
        for entrant in run.entrants
        if run.attempts and entrant.identity not in shown and store.trials.any_scored(*entrant.identity)
    }
    return Results(suite, last, columns, earlier, _standing_sweeps(runs))


def latest_entrants(runs: Sequence[Run]) -> list[Entrant]:
    """One for each name, less those that were since renamed.

    Attempts made by hand never take the place of a configuration that runs under the same name, nor does
    a sweep's variant take that of a configuration with the same setup.
    """
    own: list[tuple[str, Entrant]] = []
    varied: list[tuple[str, Entrant]] = []
    for run in runs:
        variants = {variant.name for variant in run.sweep.variants} if run.sweep else set()
        for entrant in run.entrants if run.attempts else ():
            (varied if entrant.config.name in variants else own).append((run.id, entrant))
    latest = _latest(own)
    taken = {entrant.identity for entrant in latest}
    return latest + [entrant for entrant in _latest(varied) if entrant.identity not in taken]


def runs_of(store: Store, suite_name: str | None) -> list[Run]:
    """The runs of a suite, or of the suite last run, oldest first."""
    runs = store.runs.graded()
    if not runs:
        mend = "Start with: ownbench run SUITE -m PROVIDER/MODEL"
        raise InputError(f"nothing has been run yet. {mend}", str(store.folder))
    name = suite_name or runs[-1].suite.name
    if found := [run for run in runs if run.suite.name == name]:
        return found
    others = dict.fromkeys(run.suite.name for run in runs)
    raise InputError(f"has not been run. {suggestion(name, others)}", name)


def _latest(asked: Sequence[tuple[str, Entrant]]) -> list[Entrant]:
    last_run_of = {entrant.identity: run_id for run_id, entrant in asked}
    by_name = {(each.config.name, each.config.harness == "manual"): (run_id, each) for run_id, each in asked}
    return [
        _renamed(entrant, f"{name} (by hand)") if by_hand and (name, False) in by_name else entrant
        for (name, by_hand), (run_id, entrant) in by_name.items()
        if last_run_of[entrant.identity] == run_id
    ]


def _standing_sweeps(runs: Sequence[Run]) -> list[Run]:
    """The sweeps whose variants are all still on the leaderboard, less any that a later one takes in."""
    current = {entrant.identity for entrant in latest_entrants(runs)}
    standing: list[tuple[Run, set[str], set[tuple[str, str]]]] = []
    for run in reversed(runs):
        if run.sweep is None:
            continue
        factors = {factor.name for factor in run.sweep.factors}
        variants = {entrant.identity for entrant in run.entrants if not entrant.config.is_baseline}
        if variants <= current and not any(
            factors <= keys and variants <= held for _, keys, held in standing
        ):
            standing.append((run, factors, variants))
    return [run for run, _, _ in reversed(standing)]


def _identities(run: Run) -> set[tuple[str, str]]:
    return {entrant.identity for entrant in run.entrants}


def _renamed(entrant: Entrant, name: str) -> Entrant:
    return replace(entrant, config=replace(entrant.config, name=name))


def _planned(runs: Sequence[Run], suite: Suite) -> dict[str, int]:
    planned: dict[str, int] = {}
    for attempts, ids in sorted({(run.attempts, run.task_ids or ()) for run in runs if run.attempts}):
        planned |= dict.fromkeys(ids or (task.id for task in suite.tasks), attempts)
    return planned


def _cells(
    store: Store, run: Run, suite: Suite, entrant: Entrant, planned: Mapping[str, int], most: int | None
) -> Iterator[Cell]:
    """The tasks that were planned, and any others that have trials, as a renamed task has."""
    tasks = dict(zip(prompt_keys(suite.tasks, entrant.config), suite.tasks, strict=True))
    grade_keys = {key: run.grade_key(task) for key, task in tasks.items()}
    attempts: dict[str, tuple[Result, ...]] = {}
    failures: dict[str, tuple[Result, ...]] = {}
    for key, result in store.trials.results(*entrant.identity, grade_keys):
        kind = attempts if result.outcome.counts else failures
        kind[key] = (*kind.get(key, ()), result)
    for key, task in tasks.items():
        if task.id in planned or key in attempts:
            counted = _in_order(attempts.get(key, ()))[:most]
            yield Cell(task, key, planned.get(task.id, 0), counted, failures.get(key, ()))


def _in_order(attempts: tuple[Result, ...]) -> tuple[Result, ...]:
    """By number rather than by when they finished, which would favour short replies."""
    return attempts if len(attempts) < 2 else tuple(sorted(attempts, key=lambda result: result.attempt))
