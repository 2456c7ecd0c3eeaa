"""From a repository's history to proven golden tasks."""

from ownbench.curation.mining.author import Author
from ownbench.curation.mining.miner import Mined, Miner, Mining, Rejected

__all__ = ["Author", "Mined", "Miner", "Mining", "Rejected"]
