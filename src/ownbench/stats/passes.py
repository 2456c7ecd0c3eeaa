"""The unbiased estimators of pass@k and pass^k, for each task."""

import numpy as np

from ownbench.stats.intervals import Floats


def pass_hat(passes: Floats, attempts: Floats, k: int) -> Floats:
    """The chance that k attempts all pass: C(passes, k) / C(attempts, k). Needs k attempts or more."""
    chance = np.ones(len(passes))
    for drawn in range(k):
        chance *= np.maximum(passes - drawn, 0) / (attempts - drawn)
    return chance


def pass_at(passes: Floats, attempts: Floats, k: int) -> Floats:
    """The chance that any of k attempts passes: 1 - C(failures, k) / C(attempts, k)."""
    return 1 - pass_hat(attempts - passes, attempts, k)
