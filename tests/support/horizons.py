"""Suites whose time horizon is known, and how well it is recovered."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ownbench import stats


class Recovery(NamedTuple):
    median_minutes: float
    coverage: float
    """The share of suites whose interval held the true 50% horizon."""


def simulated_suite(generator, tasks, attempts, horizon=30, slope=-0.8):
    """Each task's human minutes, from 1 to 960, and its share of passes.

    Attempts at a task are alike, with a correlation of 0.5.
    """
    minutes = 2 ** generator.uniform(0, np.log2(960), tasks)
    usual = expit(slope * np.log2(minutes / horizon))
    return minutes, generator.binomial(attempts, generator.beta(usual, 1 - usual)) / attempts


def recovery(tasks, attempts, suites, horizon=30, seed=0):
    """Over the simulated suites that are given a horizon."""
    generator, found = np.random.default_rng(seed), []
    for _ in range(suites):
        minutes, rates = simulated_suite(generator, tasks, attempts, horizon)
        if 0 < rates.mean() < 1 and stats.success_curve(minutes, rates).falls:
            found += stats.time_horizons(minutes, rates, [0.5])
    return Recovery(
        float(np.median([each.minutes for each in found if each.minutes])),
        float(np.mean([(each.low or 0) <= horizon <= (each.high or np.inf) for each in found])),
    )
