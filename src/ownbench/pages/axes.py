"""The range and ticks of each kind of axis. They are set here so that labels can be placed by them."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime

from ownbench.pages.plots import Axis, Estimate

_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5)
_MINUTES = {1 / 60: "1 s", 1 / 6: "10 s", 1: "1 min", 4: "4 min", 15: "15 min", 60: "1 h", 240: "4 h"}
_MINUTES |= {960: "16 h", 6000: "100 h", 60_000: "1,000 h"}


def shares(title: str) -> Axis:
    return Axis(title, 0, 1, {quarter / 4: f"{quarter / 4:.0%}" for quarter in range(5)})


def around(estimates: Sequence[Estimate]) -> Axis:
    """The part of 0 to 100% that holds every interval."""
    ticks = _round_numbers(min(each.low for each in estimates), max(each.high for each in estimates))
    return Axis("", ticks[0], ticks[-1], {at: f"{at * 100:g}%" for at in ticks if at <= 1})


def gaps(title: str, estimates: Sequence[Estimate]) -> Axis:
    ends = [0, *(end for each in estimates for end in (each.low, each.high))]
    ticks = _round_numbers(min(ends) - 0.001, max(ends) + 0.001)
    return Axis(title, ticks[0], ticks[-1], {at: f"{at * 100:+g}" if at else "0" for at in ticks})


def costs(amounts: Sequence[float]) -> tuple[Axis, Callable[[float], float]]:
    """A logarithmic axis, and where a cost falls on it. A cost of 0 has a place of its own."""
    powers = [math.log10(each) for each in amounts if each]
    margin = max(0.35, (max(powers) - min(powers)) * 0.08)
    low, high = min(powers) - margin, max(powers) + margin
    ticks = {
        round(at, 5): f"${digit * 10.0**power:,.{max(2, -power) if power < 0 else 0}f}"
        for power in range(math.floor(low), math.ceil(high))
        for digit in ((1, 2, 5) if high - low < 3 else (1,))
        if low <= (at := power + math.log10(digit)) <= high
    }
    free = round(low - (high - low) * 0.2, 5)
    if 0 in amounts:
        low, ticks = free - margin / 2, {free: "free", **ticks}
    axis = Axis("Cost of a task (logarithmic)", low, high, ticks)
    return axis, lambda cost: math.log10(cost) if cost else free


def minutes(lengths: Sequence[float]) -> Axis:
    low, high = math.log10(min(lengths)) - 0.35, math.log10(max(lengths)) + 0.35
    ticks = {round(math.log10(at), 5): text for at, text in _MINUTES.items() if low <= math.log10(at) <= high}
    return Axis("A person's time (logarithmic)", low, high, ticks)


def runs(dates: Sequence[datetime]) -> Axis:
    """Evenly spaced, since ten runs in an hour may follow a month with none."""
    days = (dates[-1] - dates[0]).days
    form = "%Y-%m-%d" if days > 180 else "%b %d" if days > 1 else "%b %d, %H:%M"
    ticks = {float(at): f"{dates[at]:{form}}" for at in range(0, len(dates), math.ceil(len(dates) / 12))}
    return Axis("Runs, in order (UTC)", -0.5, len(dates) - 0.5, ticks)


def _round_numbers(low: float, high: float) -> list[float]:
    step = next((each for each in _STEPS if (high - low) / each <= 6), 1)
    first = math.floor(low / step + 1e-9)
    return [round(at * step, 6) for at in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]
