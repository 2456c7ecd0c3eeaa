"""Running other programs."""

from ownbench.sandbox.process import Finished, run_process

__all__ = ["Finished", "run_process"]
