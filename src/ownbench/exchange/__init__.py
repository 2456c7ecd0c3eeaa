"""Results in and out."""

from ownbench.exchange.export import replacing, write_trials

__all__ = ["replacing", "write_trials"]
