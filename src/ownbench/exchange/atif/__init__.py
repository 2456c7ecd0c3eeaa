"""Trials in Harbor's Agent Trajectory Interchange Format."""

from ownbench.exchange.atif.trajectories import write_trajectories

__all__ = ["write_trajectories"]
