"""A finding from two results on each of the same tasks."""

from collections.abc import Sequence

import numpy as np

from ownbench.contamination.probing.findings import Finding, Group, Name
from ownbench.stats import FEWEST_TASKS, paired


def paired_finding(
    name: Name,
    pairs: Sequence[tuple[float, float]],
    labels: tuple[str, str],
    *,
    summary: str,
    limits: Sequence[str],
) -> Finding:
    """Each pair is the result that a leak would raise, and its control. Every task weighs the same."""
    suspect, control = np.array(pairs, dtype=float).T
    # Always the pseudo-task test: a mean of several rewordings is not symmetric about one original.
    test = paired(suspect, control, np.ones(len(pairs)), graded=False)
    is_enough = len(pairs) >= FEWEST_TASKS
    too_few = (
        f" Fewer than {FEWEST_TASKS} tasks show nothing, so an effect of any size could have been missed."
    )
    return Finding(
        name=name,
        estimate=test.difference,
        interval=test.interval,
        p_value=test.p_value,
        could_miss=None if is_enough else 1.0,
        method=test.method,
        suspect=Group(name=labels[0], size=len(pairs), score=float(suspect.mean())),
        control=Group(name=labels[1], size=len(pairs), score=float(control.mean())),
        summary=summary if is_enough else summary + too_few,
        limits=list(limits),
    )
