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

__all__ = [
    "ALPHA",
    "FEWEST_TASKS",
    "Floats",
    "Interval",
    "Paired",
    "beta_interval",
    "bootstrap_interval",
    "holm",
    "is_decided",
    "is_lopsided",
    "paired",
    "pass_at",
    "pass_hat",
    "repeat_noise",
    "weighted_mean",
]
