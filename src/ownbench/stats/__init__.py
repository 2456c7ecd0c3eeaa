"""Statistics as pure functions on arrays. The task is the unit throughout."""

from ownbench.stats.intervals import (
    Floats,
    Interval,
    beta_interval,
    bootstrap_interval,
    is_lopsided,
    weighted_mean,
)
from ownbench.stats.noise import repeat_noise
from ownbench.stats.paired import ALPHA, FEWEST_TASKS, Paired, holm, is_decided, paired
from ownbench.stats.passes import pass_at, pass_hat
from ownbench.stats.planning import Variation, detectable_gap, effective_tasks, observed_variation
from ownbench.stats.sequential import Evidence, cut_off, finished, shares, stop_of, until_decided

__all__ = [
    "ALPHA",
    "FEWEST_TASKS",
    "Evidence",
    "Floats",
    "Interval",
    "Paired",
    "Variation",
    "beta_interval",
    "bootstrap_interval",
    "cut_off",
    "detectable_gap",
    "effective_tasks",
    "finished",
    "holm",
    "is_decided",
    "is_lopsided",
    "observed_variation",
    "paired",
    "pass_at",
    "pass_hat",
    "repeat_noise",
    "shares",
    "stop_of",
    "until_decided",
    "weighted_mean",
]
