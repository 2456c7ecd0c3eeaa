"""How far apart two runs of the same thing fall."""

import numpy as np
import scipy

from ownbench.stats.intervals import Floats
from ownbench.stats.paired import ALPHA


def repeat_noise(variances: Floats, attempts: Floats, weights: Floats) -> float | None:
    """The gap that chance between attempts stays under 95% of the time, by the normal approximation.

    The gap is a weighted sum of means, each of `attempts` scores with the sample variance in `variances`.
    A mean of one attempt borrows the others' average variance. With no repeat at all, it is unknown.
    """
    repeated = attempts > 1
    if not repeated.any():
        return None
    known = np.where(repeated, variances, variances[repeated].mean())
    return float(-scipy.special.ndtri(ALPHA / 2) * np.sqrt((weights**2 * known / attempts).sum()))
