"""The typed leaderboard. Its fields are the keys of the JSON. Unknown is `None`."""

from datetime import datetime

from ownbench.analysis.parts import Document, Interval, Page, Part
from ownbench.records import Cause, Ending


class Group(Part, frozen=True, kw_only=True):
    """The score on the tasks of one category, tag or other value."""

    name: str
    score: float
    interval: Interval
    tasks: int


class Spread(Part, frozen=True, kw_only=True):
    """What the score would have been from each attempt alone, on the tasks that have every attempt."""

    scores: list[float]
    standard_deviation: float
    tasks: int
    unsteady_tasks: int
    """Those whose attempts differ in score."""


class Calibration(Part, frozen=True, kw_only=True):
    """Counts of trials. The first three are on tasks that have an answer."""

    right: int
    wrong: int
    abstained: int
    rightly_abstained: int
    invented: int
    """Answers to tasks that have none."""
    no_reply: int
    """Failures that were cut off, refused or out of time, and so neither guessed nor abstained."""


class Served(Part, frozen=True, kw_only=True):
    model: str | None
    host: str | None
    trials: int


class Rate(Part, frozen=True, kw_only=True):
    count: int
    of: int
    rate: float | None
    interval: Interval | None


class ColumnAccuracy(Part, frozen=True, kw_only=True):
    name: str
    scored: bool
    accuracy: float
    cells: int


class Failures(Part, frozen=True, kw_only=True):
    """Why cells were wrong, on the tasks whose truth records what the sheet says."""

    cells: dict[Cause, int]
    per_chance: dict[Cause, Rate]
    """Each kind of reasoning failure, against the cells where it could have happened."""
    reasoning: Rate
    """The three kinds together."""


class TableResults(Part, frozen=True, kw_only=True):
    """Totals over every graded trial of the table tasks."""

    tables: int
    unreadable: int
    cell_accuracy: Rate
    """Unlike the score, it has no penalties, and a large table counts for more than a small one."""
    perfect: Rate
    rows: int
    rows_found: int
    rows_invented: int
    rows_repeated: int
    blank_score: float
    """What the right keys would score with every other cell left blank."""
    columns: list[ColumnAccuracy]
    failures: Failures | None


class Standing(Part, frozen=True, kw_only=True):
    """One configuration's line on the leaderboard."""

    name: str
    model: str | None
    harness: str
    tags: tuple[str, ...]
    baseline: bool
    score: float | None
    interval: Interval | None
    points: float | None
    max_points: float
    tasks: int
    """Those with at least one score. `points` and `max_points` are over these."""
    trials: int
    """Those with a score."""
    missing: int
    truncated: int
    refused: int
    timeouts: int
    hard_fails: int
    flagged: int
    """Trials with something suspicious, which changes no score."""
    pass_at: dict[int, float | None]
    pass_hat: dict[int, float | None]
    pass_at_intervals: dict[int, Interval | None]
    pass_hat_intervals: dict[int, Interval | None]
    cost_usd: float | None
    unmetered: int
    """Trials whose cost is unknown. With any, `cost_usd` is a lower bound."""
    cost_per_pass_usd: float | None
    median_cost_usd: float | None
    cost_is_equivalent: bool
    """It ran on a subscription, so costs are what the API would have charged."""
    judge_cost_usd: float | None
    tokens: dict[str, int] | None
    latency_p50: float | None
    latency_p99: float | None
    median_minutes: float | None
    spread: Spread | None
    calibration: Calibration
    groups: list[Group]
    served: list[Served]
    tables: TableResults | None


class Effect(Part, frozen=True, kw_only=True):
    """One level of a factor against its first, on the tasks and combinations that both have."""

    factor: str
    level: str
    against: str
    score: float | None = None
    against_score: float | None = None
    difference: float | None = None
    interval: Interval | None = None
    """At 95%, for this effect alone."""
    p_value: float | None = None
    adjusted_p_value: float | None = None
    """By Holm's method, over all the effects of the sweep. The winner goes by this."""
    winner: str | None = None
    """`level` or `against`."""
    noise: float | None = None
    """The difference that two runs of one level stay under 95% of the time."""
    tasks: int = 0
    unpaired: int = 0
    """Task scores that were left out, since the other level lacks them in the same combination."""
    cost_usd: float | None = None
    """Of a trial, on average, without its judge."""
    against_cost_usd: float | None = None
    cost_change: float | None = None
    """0.5 is half as dear again."""


class SweepResults(Part, frozen=True, kw_only=True):
    run: str
    configs: list[str]
    """Those that were varied."""
    variants: dict[str, str]
    """The name that each has on the leaderboard, which is another if it ran under that too."""
    effects: list[Effect]


class Report(Document, frozen=True, kw_only=True):
    suite: str
    suite_version: str
    suite_tasks: int
    run: str
    """The id of the last run or grading."""
    started: datetime
    ending: Ending | None
    judge: str | None
    in_repositories: bool
    """Whether any task is worked on in a repository."""
    interval_method: str
    grouped_by: str
    configs: list[Standing]
    """Best first, with baselines last."""
    sweeps: list[SweepResults]
    notes: list[str]

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.configs}[name]

    @property
    def complete(self) -> bool:
        return not any(standing.missing for standing in self.configs)

    def page(self) -> Page:
        from ownbench.analysis.tables import report_page

        return report_page(self)
