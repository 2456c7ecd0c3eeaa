"""A ceiling on the sign-flip test's p-value, for when there are too many pairs to flip."""

import numpy as np
import scipy

from ownbench.stats.intervals import Floats
from ownbench.stats.sign_flips import ROUNDING

# The tail of a sum with random signs is never more than this many times the normal tail.
_BENTKUS_DZINDZALIEVA = 3.18


def sign_flip_bound(differences: Floats, points: Floats) -> float:
    """The exact p-value is at most this. Unlike a sampled one, it has no floor."""
    terms = np.where(np.abs(differences) < ROUNDING, 0.0, differences) * points
    if not (spread := np.sqrt((terms**2).sum())):
        return 1.0
    return min(1.0, float(2 * _BENTKUS_DZINDZALIEVA * scipy.special.ndtr(-abs(terms.sum()) / spread)))
