"""Comparing a suite with a log of real queries."""

from ownbench.curation.drift.outcome import Drift

__all__ = ["Drift"]
