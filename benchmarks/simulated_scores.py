"""Made-up scores whose truth is known. Each function gives arrays with a row of attempts for each task."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit, logit

from ownbench.stats import Floats

Sides = tuple[Floats, Floats]

HORIZON_MINUTES = {0.5: 30.0, 0.8: 6.0}
_REDRAWN = 0.25


class Setting(NamedTuple):
    tasks: int
    attempts: int
    mean: float
    correlation: float
    """Between attempts at one task."""

    def __str__(self) -> str:
        return f"{self.tasks} x {self.attempts}, mean {self.mean}, correlation {self.correlation}"


def alike(generator: Generator, setting: Setting, cells: int = 1) -> Sides:
    """Both share each task's pass rate. With more than one cell a task, scores are graded."""
    rates = _rates(generator, setting)
    return _scores(generator, setting, rates, cells), _scores(generator, setting, rates, cells)


def apart(generator: Generator, setting: Setting, gap: float, cells: int = 1) -> Sides:
    """The first is better by `gap`, which is at most a half.

    One side has the setting's mean, and the other is moved the way that there is room. On a quarter of the
    tasks their rates are unrelated, since real configurations differ in which tasks they find hard.
    """
    rates = _rates(generator, setting)
    moved = np.where(generator.random(setting.tasks) < _REDRAWN, _rates(generator, setting), rates)
    if setting.mean <= 0.5:
        better, worse = moved + (1 - moved) * gap / (1 - setting.mean), rates
    else:
        better, worse = rates, moved * (1 - gap / setting.mean)
    return _scores(generator, setting, better, cells), _scores(generator, setting, worse, cells)


def opposed(generator: Generator, tasks: int) -> Sides:
    first = generator.integers(2, size=(tasks, 1)).astype(float)
    return first, 1 - first


def skewed(generator: Generator, tasks: int) -> Sides:
    """One side gains a little on nine tasks in ten, and loses as much in all on the tenth."""
    gaps = np.where(generator.random((tasks, 1)) < 0.1, -0.45, 0.05) + generator.normal(0, 0.01, (tasks, 1))
    return 0.6 + gaps, np.full((tasks, 1), 0.6)


def lopsided(generator: Generator, tasks: int) -> tuple[Floats, Floats, float]:
    """Scores, points and the true score, where one task in twenty is hard and carries five points."""
    is_hard = generator.random(tasks) < 0.05
    scores = generator.binomial(1, np.where(is_hard, 0.1, 0.9)[:, None], (tasks, 3)).astype(float)
    return scores, np.where(is_hard, 5.0, 1.0), (0.05 * 5 * 0.1 + 0.95 * 0.9) / (0.05 * 5 + 0.95)


def timed(generator: Generator, tasks: int) -> tuple[Floats, Floats]:
    """Minutes from 1 to 512, and scores whose mean follows the curve through `HORIZON_MINUTES`."""
    minutes = 2.0 ** generator.integers(10, size=tasks)
    slope = logit(0.8) / np.log2(HORIZON_MINUTES[0.8] / HORIZON_MINUTES[0.5])
    means = expit(slope * np.log2(minutes / HORIZON_MINUTES[0.5]))
    return minutes, generator.binomial(1, generator.beta(means, 1 - means)[:, None], (tasks, 3)).astype(float)


def _rates(generator: Generator, setting: Setting) -> Floats:
    strength = 1 / setting.correlation - 1
    return generator.beta(setting.mean * strength, (1 - setting.mean) * strength, setting.tasks)


def _scores(generator: Generator, setting: Setting, rates: Floats, cells: int) -> Floats:
    return generator.binomial(cells, rates.clip(0, 1)[:, None], (setting.tasks, setting.attempts)) / cells
