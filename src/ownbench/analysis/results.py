"""Stored trials, laid out by configuration and task."""

from collections.abc import Mapping, Sequence

from ownbench.records import Config, Entrant, Record, Result, Run, Suite, Task, cost_of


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

    @property
    def attempts(self) -> list[Result]:
        return [result for cell in self.cells for result in cell.attempts]


class Results(Record, frozen=True):
    suite: Suite
    run: Run
    """The run whose tasks, answer keys and judge these results are held to."""
    columns: Sequence[Column]
    earlier: Mapping[str, str] = {}
    """By name, the last run of a configuration whose results are stored but are not among these."""
    sweeps: Sequence[Run] = ()
    """The runs whose sweeps these columns answer."""


def cost(result: Result, config: Config) -> float | None:
    """A price that the user gives applies to earlier trials too, since it may be a correction."""
    if result.cost_usd is None or (config.price and not config.price.listed):
        return cost_of(result.usage, config.price)
    return result.cost_usd
