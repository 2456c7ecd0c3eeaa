"""Whether a year of monthly releases keeps the true ranking of configurations that joined at different times.

python benchmarks/rotation.py [--years 200] [--whole 3] [--tasks 200]

Each month 10% of the tasks are released and replaced by harder ones, and one configuration runs that month's
version, and never runs again. `--years` go through the statistics alone, in each of several worlds.
`--whole` years go through the product: `release`, `add_task`, `run` and `report`. Every score is made up.
"""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from scipy.special import expit

import ownbench
from ownbench import stats

MONTHS, CATEGORIES = 12, 4
SUITE = "evals/tasks"


class World(NamedTuple):
    name: str
    attempts: int = 1
    hardening: float = 0.25
    """The logits by which each month's new tasks are harder than the last month's."""
    discrimination: float = 0
    """The standard deviation of the logarithm of tasks' slopes."""
    specialism: float = 0
    """The standard deviation, in logits, of a configuration's gift for each category."""
    drifts: bool = False
    """Whether new tasks are all of one category."""


WORLDS = (
    World("Rasch"),
    World("Rasch, 3 attempts", attempts=3),
    World("Rasch, new tasks no harder", hardening=0),
    World("Unequal discrimination", discrimination=0.6),
    World("Category specialists", specialism=0.7),
    World("Specialists, new tasks of one category", specialism=0.7, drifts=True),
)


class Year(NamedTuple):
    """For each configuration, its score on the last month's tasks: in truth, and by each way of telling."""

    truth: np.ndarray
    raw: np.ndarray
    """On the version that it ran."""
    left: np.ndarray
    """On those of its tasks that are still private, which is the leaderboard's score."""
    linked: np.ndarray
    intervals: np.ndarray


class Field:
    """The hidden truth: every configuration's chance on every task that has been written."""

    def __init__(self, world: World, dice: np.random.Generator, size: int) -> None:
        self._world, self._dice = world, dice
        abilities = dice.normal(np.arange(MONTHS) * 0.1, 0.6)
        self._gifts = abilities[:, None] + dice.normal(0, world.specialism, (MONTHS, CATEGORIES))
        self.chances, self.categories = np.empty((MONTHS, 0)), np.empty(0, int)
        self.write(size, 0)

    def write(self, count: int, month: int) -> np.ndarray:
        world, dice, first = self._world, self._dice, len(self.categories)
        added = np.arange(first, first + count)
        categories = added % (1 if world.drifts and month else CATEGORIES)
        gaps = self._gifts[:, categories] - dice.normal(month * world.hardening - 0.5, 1.5, count)
        chances = expit(gaps * dice.lognormal(0, world.discrimination, count))
        self.chances, self.categories = (
            np.hstack([self.chances, chances]),
            np.append(self.categories, categories),
        )
        return added

    def attempt(self, month: int, tasks: np.ndarray) -> np.ndarray:
        return self._dice.binomial(self._world.attempts, self.chances[month, tasks]) / self._world.attempts


def year_of_statistics(world: World, seed: int, size: int) -> Year:
    dice = np.random.default_rng(seed)
    field, private, runs = Field(world, dice, size), np.arange(size), []
    for month in range(MONTHS):
        if month:
            private = np.append(dice.permutation(private)[size // 10 :], field.write(size // 10, month))
        runs.append((private, field.attempt(month, private)))
    means, points = np.full(field.chances.shape, np.nan), np.zeros(len(field.categories))
    for month, (tasks, scores) in enumerate(runs):
        means[month, tasks] = scores
    points[private] = 1
    placed = stats.rasch_scale(means, points).placed
    return Year(
        field.chances[:, private].mean(axis=1),
        np.nanmean(means, axis=1),
        np.nanmean(means[:, private], axis=1),
        np.array([each.score for each in placed]),
        np.array([each.interval for each in placed]),
    )


def whole_year(world: World, seed: int, size: int, months: int = MONTHS, share: float = 0.1) -> Year:
    """In the current folder. Trials bear the real time, so the releases are dated in the months to come."""
    field = Field(world, np.random.default_rng(seed), size)
    private, names, raw = np.arange(size), [f"m{month}" for month in range(months)], []
    Path(SUITE).mkdir(parents=True)
    Path(SUITE, "first.yaml").write_text(yaml.safe_dump([_task(field, n) for n in range(size)]))
    for month, name in enumerate(names):
        if month:
            day = datetime.now(UTC).date() + timedelta(days=30 * month)
            batch = ownbench.release(SUITE, share=share, seed=seed, date=day, confirm=True)
            gone = [int(task.id[1:]) for task in batch.tasks]
            added = field.write(len(gone), month)
            for number in added.tolist():
                ownbench.add_task(to=Path(SUITE, f"{name}.yaml"), **_task(field, number))
            private = np.append(np.setdiff1d(private, gone), added)
        passed = set(private[field.attempt(month, private) > 0.5].tolist())

        def reply(prompt: str, passed: set[int] = passed) -> str:
            number = int(prompt.split()[1])
            return str(number if number in passed else -1)

        setup = {"function": reply, "version": name}
        raw.append(ownbench.run(SUITE, {name: setup}, attempts=1, progress=False)[name].score)
    report = ownbench.report(SUITE)
    linked = {each.name: each for each in report.linked.configs}
    return Year(
        field.chances[:months, private].mean(axis=1),
        np.array(raw),
        np.array([report[name].score for name in names], dtype=float),
        np.array([linked[name].estimate for name in names]),
        np.array([linked[name].interval for name in names]),
    )


def _task(field: Field, n: int) -> dict[str, str]:
    return {"id": f"t{n}", "prompt": f"Repeat {n}", "answer": str(n), "category": f"c{field.categories[n]}"}


def in_order(truth: np.ndarray, scores: np.ndarray) -> float:
    """The share of pairs that are in the true order. A tie is half right."""
    agree = np.sign(np.subtract.outer(truth, truth)) * np.sign(np.subtract.outer(scores, scores))
    return float((agree[np.triu_indices(len(truth), 1)].mean() + 1) / 2)


def _line(name: str, years: Sequence[Year]) -> str:
    from scipy.stats import spearmanr

    cells = [name]
    for way in ("raw", "left", "linked"):
        rho = np.mean([spearmanr(year.truth, getattr(year, way)).statistic for year in years])
        cells.append(
            f"{rho:.2f}, {np.mean([in_order(year.truth, getattr(year, way)) for year in years]):.0%}"
        )
    truth, _, left, linked, intervals = map(np.concatenate, zip(*years, strict=True))
    held = ((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])).reshape(-1, MONTHS)
    errors = (f"{np.abs(each - truth).mean() * 100:.1f}" for each in (left, linked))
    return f"| {' | '.join(cells)} | {', '.join(errors)} | {held.mean():.1%} | {held[:, 0].mean():.0%} |"


def _time_a_large_fit(configs: int = 50, tasks: int = 20_000) -> str:
    dice = np.random.default_rng(0)
    means = dice.binomial(1, expit(dice.normal(size=(configs, 1)) - dice.normal(size=tasks))).astype(float)
    for row, first in enumerate(np.linspace(0, tasks // 2, configs, dtype=int)):
        means[row, :first] = means[row, first + tasks // 2 :] = np.nan
    started = time.process_time()
    stats.rasch_scale(means, (np.arange(tasks) >= tasks // 2).astype(float))
    return f"{configs} configurations and {tasks:,} tasks: {time.process_time() - started:.2f} CPU-s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("--years", 200), ("--whole", 3), ("--tasks", 200)):
        parser.add_argument(name, type=int, default=usual)
    given = parser.parse_args()
    print("Rank correlation and pairs in order; mean error in points; intervals that held the truth.")
    print("| World | Own version | Leaderboard | Linked | Error: leaderboard, linked | Held | Oldest |")
    for world in WORLDS if given.years else ():
        print(
            _line(world.name, [year_of_statistics(world, seed, given.tasks) for seed in range(given.years)])
        )
    years = []
    for seed in range(given.whole):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            years.append(whole_year(WORLDS[0], seed, given.tasks))
    if years:
        print(_line("Rasch, through the product", years))
    print(_time_a_large_fit())


if __name__ == "__main__":
    main()
