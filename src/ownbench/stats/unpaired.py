"""Whether two groups of different tasks differ."""

from typing import NamedTuple

import numpy as np
import scipy

from ownbench.stats.intervals import Floats, Interval
from ownbench.stats.paired import ALPHA

_HALF_A_TASK = 0.5**0.5
"""A difference of this size adds the variance of half a task that is won outright."""


class Unpaired(NamedTuple):
    difference: float
    """The first group's mean less the second's."""
    interval: Interval
    p_value: float


def unpaired(first: Floats, second: Floats, *, signed: bool = False) -> Unpaired:
    """Welch's test, after adding to each group one pass and one fail.

    For passes and fails this is close to Agresti and Caffo's interval. The added tasks keep a small group
    whose scores all agree from seeming certain. `signed` values are differences of scores, from -1 to 1.
    """
    ends, widest = ((-_HALF_A_TASK, _HALF_A_TASK), 2.0) if signed else ((0.0, 1.0), 1.0)
    one, other = np.append(first, ends), np.append(second, ends)
    sizes = np.array([len(one), len(other)])
    variances = np.array([one.var(ddof=1), other.var(ddof=1)]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    centre, error = one.mean() - other.mean(), np.sqrt(variances.sum())
    reach = scipy.special.stdtrit(freedom, 1 - ALPHA / 2) * error
    difference = float(first.mean() - second.mean())
    low, high = min(float(centre - reach), difference), max(float(centre + reach), difference)
    # The added tasks pull a small group further, which can turn a gap round. That is no evidence.
    p_value = (
        float(2 * scipy.special.stdtr(freedom, -abs(centre) / error)) if centre * difference > 0 else 1.0
    )
    return Unpaired(difference, (max(-widest, low), min(widest, high)), p_value)
