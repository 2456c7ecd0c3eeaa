"""Publishing a part of a suite: which tasks, as what files, and with nothing of the rest."""

from ownbench.curation.releasing.choosing import choose
from ownbench.curation.releasing.outcome import Release

__all__ = ["Release", "choose"]
