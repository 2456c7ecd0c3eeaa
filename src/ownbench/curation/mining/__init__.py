"""From a repository's history to proven golden tasks."""

from ownbench.curation.mining.miner import Mined, Miner, Mining, Rejected

__all__ = ["Mined", "Miner", "Mining", "Rejected"]
