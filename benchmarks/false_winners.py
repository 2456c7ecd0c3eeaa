"""How often the paired test names a winner between equal configurations, by seeded simulation."""

import itertools
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from ownbench import stats
from ownbench.stats import Floats

TASKS, ATTEMPTS = (10, 20, 50, 200), (1, 3, 5)
MEANS, CORRELATIONS = (0.05, 0.3, 0.5, 0.8, 0.95), (0.1, 0.5, 0.8)
_CELLS = 20

generator = np.random.default_rng(0)
POINTS: dict[str, Callable[[int], Floats]] = {
    "equal points": np.ones,
    "1 to 5 points": lambda tasks: generator.integers(1, 6, tasks).astype(float),
    "a tenth carry 10 points": lambda tasks: np.where(np.arange(tasks) % 10, 1.0, 10.0),
}


def false_winners(draw: Callable[[], tuple[Floats, Floats]], points: Floats, repeats: int) -> float:
    """`draw` gives each side's scores, by task and attempt."""
    pairs = (draw() for _ in range(repeats))
    found = [
        stats.paired(a.mean(1), b.mean(1), points, graded=(np.append(a, b) % 1).any()).decided
        for a, b in pairs
    ]
    return float(np.mean(found))


def alike(tasks: int, attempts: int, mean: float, correlation: float, cells: int) -> tuple[Floats, Floats]:
    """Both share each task's pass rate. With more than one cell a task, scores are graded."""
    strength = 1 / correlation - 1
    rates = generator.beta(mean * strength, (1 - mean) * strength, (tasks, 1))
    first, second = generator.binomial(cells, rates, (2, tasks, attempts)) / cells
    return first, second


def opposed(tasks: int) -> tuple[Floats, Floats]:
    first = generator.integers(2, size=(tasks, 1)).astype(float)
    return first, 1 - first


def skewed(tasks: int) -> tuple[Floats, Floats]:
    """One side gains a little on nine tasks in ten, and loses as much in all on the tenth."""
    gaps = np.where(generator.random((tasks, 1)) < 0.1, -0.45, 0.05) + generator.normal(0, 0.01, (tasks, 1))
    return 0.6 + gaps, np.full((tasks, 1), 0.6)


def main(repeats: int) -> None:
    for (name, points), cells in itertools.product(POINTS.items(), (1, _CELLS)):
        # A graded comparison is slower, so its grid is coarser.
        grid = (
            (TASKS, ATTEMPTS, MEANS, CORRELATIONS) if cells == 1 else ((10, 50), (1, 3), (0.5, 0.95), (0.5,))
        )
        rates = [
            false_winners(partial(alike, *corner, cells), points(corner[0]), repeats)
            for corner in itertools.product(*grid)
        ]
        kind = "pass/fail" if cells == 1 else "graded"
        print(f"{kind}, {name}: mean {np.mean(rates):.1%}, worst {max(rates):.1%} of {len(rates)} settings")
    for draw, (name, points) in itertools.product((opposed, skewed), POINTS.items()):
        rates = [false_winners(partial(draw, tasks), points(tasks), repeats) for tasks in TASKS]
        listed = ", ".join(f"{rate:.1%} on {tasks}" for rate, tasks in zip(rates, TASKS, strict=True))
        print(f"{draw.__name__}, {name}: {listed} tasks")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
