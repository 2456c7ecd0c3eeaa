"""Statistics as pure functions on arrays. The task is the unit throughout."""

from ownbench.stats.intervals import (
    Floats,
    Interval,
    beta_interval,
    bootstrap_interval,
    is_lopsided,
    weighted_mean,
)
from ownbench.stats.passes import pass_at, pass_hat

__all__ = [
    "Floats",
    "Interval",
    "beta_interval",
    "bootstrap_interval",
    "is_lopsided",
    "pass_at",
    "pass_hat",
    "weighted_mean",
]
