"""What `run --until-decided` found and saved. The fields are the JSON's keys, and gaps are `a` less `b`."""

from typing import Literal

from ownbench.analysis.parts import Interval, Part

State = Literal["stopped", "finished", "unfinished"]
"""The evidence sufficed; every task was asked first; or the run was cut short of both."""


class Decision(Part, frozen=True, kw_only=True):
    a: str
    b: str
    run: str
    seed: int
    state: State
    winner: str | None
    difference: float | None
    """At a stop it tends to overstate the true gap. The interval does not."""
    interval: Interval
    p_value: float
    tasks: int
    """Those that the verdict rests on."""
    later_tasks: int
    """Those after the stop that both sides have been through, as when they were already under way."""
    passed_over: int
    """Tasks before the stop that lack a score on one side or both."""
    a_better: list[str]
    b_better: list[str]
    planned_trials: int
    saved_trials: int
    saved_share: float
    saved_usd: float | None
    """Going by the trials so far, with their judging. `None` unless all of their costs are known."""
    verdict: list[str]
