"""What a judge's excess over people goes with."""

import numpy as np
import scipy
from numpy.typing import NDArray

from ownbench.stats.agreement import Coefficient
from ownbench.stats.intervals import Floats

FEWEST_GROUPS = 3


def effect(
    excess: Floats, tasks: NDArray[np.int64], *causes: Floats, step: float = 1.0
) -> Coefficient | None:
    """The least-squares slope of `excess` on the first cause, allowing for the rest. With none, its mean.

    The interval is Student's, with the jackknife over tasks, since work on one task is judged alike. It is
    never narrower than for independent items, or than rounding to a `step` allows. The effect is unknown on
    fewer than three tasks, and when it rests on a single one.
    """
    design = np.column_stack([*causes, np.ones(len(excess))])
    groups, width = np.unique(tasks), design.shape[1]
    if len(groups) < FEWEST_GROUPS or len(excess) <= width + 1:
        return None
    gram, moment = design.T @ design, design.T @ excess
    parts = [(design[tasks == group], excess[tasks == group]) for group in groups]
    grams = np.array([gram - rows.T @ rows for rows, _ in parts])
    if (np.linalg.matrix_rank(grams, tol=1e-9 * np.abs(gram).max()) < width).any():
        return None
    fitted = np.linalg.solve(gram, moment)
    moments = np.array([moment - rows.T @ theirs for rows, theirs in parts])
    without_each = np.linalg.solve(grams, moments[..., None])[:, 0, 0]
    jackknife = (len(groups) - 1) * np.mean((without_each - fitted[0]) ** 2)
    scatter = max(((excess - design @ fitted) ** 2).sum() / (len(excess) - width), step**2 / 12)
    margin = scipy.special.stdtrit(len(groups) - 1, 0.975) * np.sqrt(
        max(jackknife, scatter * np.linalg.inv(gram)[0, 0])
    )
    return Coefficient(float(fitted[0]), (float(fitted[0] - margin), float(fitted[0] + margin)))
