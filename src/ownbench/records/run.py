"""A run's manifest."""

from datetime import datetime
from typing import Any, Literal

from ownbench.records.base import Record, digest
from ownbench.records.config import Config
from ownbench.records.origin import Origin
from ownbench.records.task import SuiteInfo, Task


class Entrant(Record, frozen=True, kw_only=True):
    """A configuration as it took part in a run."""

    config: Config
    fingerprint: str
    series: str = ""
    sent: dict[str, Any] | None = None
    """The parameters that went with every request."""

    @property
    def identity(self) -> tuple[str, str]:
        """What its trials are stored under."""
        return self.fingerprint, self.series


class Factor(Record, frozen=True):
    name: str
    """The key of a configuration."""
    levels: tuple[str, ...]
    """Their names. The others are measured against the first."""


class Variant(Record, frozen=True):
    """A configuration at one level of each factor."""

    name: str
    """That of its entrant."""
    base: str
    levels: tuple[str, ...]

    def apart_from(self, position: int) -> tuple[str, ...]:
        """What it shares with the variants that differ from it only in the factor at `position`."""
        return self.base, *self.levels[:position], *self.levels[position + 1 :]


class Sweep(Record, frozen=True):
    factors: tuple[Factor, ...]
    variants: tuple[Variant, ...]
    doubts: tuple[str, ...] = ()
    """Why an effect may mislead, for every report of it to repeat."""


class Spend(Record, frozen=True, kw_only=True, omit_defaults=False):
    models_usd: float = 0.0
    judge_usd: float = 0.0
    unconfirmed_usd: float = 0.0
    """The worst case of requests whose usage was lost. It counts against the budget."""
    unpriced_requests: int = 0


class Ending(Record, frozen=True, kw_only=True, omit_defaults=False):
    finished: datetime
    status: Literal["complete", "incomplete", "interrupted"]
    new_trials: int
    reused_trials: int
    oldest_reused: datetime | None
    spend: Spend
    uncovered_usd: float | None
    """The worst case of the request at which the budget ran out."""
    unfinished: tuple[str, ...]
    """The configurations that did not get to try every trial."""
    stopped: dict[str, str]
    """Why a configuration was stopped, by its name."""
    last_task: str | None = None
    """Set if the evidence sufficed, so that the tasks whose turns come after this one were not needed."""


class Run(Record, frozen=True, kw_only=True):
    id: str
    command: Literal["run", "grade", "record", "audit", "import", "play", "probe"]
    started: datetime
    suite: SuiteInfo
    entrants: tuple[Entrant, ...]
    sweep: Sweep | None = None
    judge: Entrant | None = None
    attempts: int
    """0 when only grading."""
    task_ids: tuple[str, ...] | None = None
    """`None` is the whole suite."""
    skips_only_rotated: bool = False
    """`task_ids` lacks only released and retired tasks, so the run was meant to cover the suite."""
    origin: Origin | None = None
    seed: int | None = None
    """What shuffled the tasks, in a run that goes on only until its two entrants can be told apart."""
    source: str | None = None
    """The file that an import read."""
    forecasts: dict[str, float | None] | None = None
    """By `Task.question_key`, when a run first saw the answer, in seconds since 1970, if one has."""
    budget_usd: float | None = None
    sandboxes: tuple[str, ...] = ()
    versions: dict[str, str]
    warnings: tuple[str, ...] = ()
    ending: Ending | None = None
    """`None` while the run goes on, and after it was killed."""

    @property
    def identities(self) -> frozenset[tuple[str, str]]:
        return frozenset(entrant.identity for entrant in self.entrants)

    @property
    def include(self) -> tuple[str, ...]:
        return self.origin.include if self.origin else ()

    def turn(self, task_id: str) -> str:
        """Tasks are asked in order of this. Adding or removing one leaves the others' order as it was."""
        return digest((self.seed, task_id))

    @property
    def audit_key(self) -> str:
        return f"audit:{self.judge.fingerprint if self.judge else ''}"

    def grade_key(self, task: Task) -> str:
        """Which grades of a task's trials hold in this run."""
        return f"{task.grade_key}:{self.judge.fingerprint}" if task.judged and self.judge else task.grade_key
