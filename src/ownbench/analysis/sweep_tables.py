"""The part of a report that is about a sweep, as a table and sentences."""

import math
from collections.abc import Iterator

from ownbench import stats
from ownbench.analysis.formats import UNKNOWN, dollars
from ownbench.analysis.parts import Interval, Table
from ownbench.analysis.report import Effect, SweepResults
from ownbench.text import counted

_NOTHING = 1e-9
_HEADER = ("level", "against", "effect", "95% interval", "noise", "verdict", "cost", "tasks")


def sweep_table(sweep: SweepResults) -> Table:
    rows = [
        [
            f"{each.factor}={each.level}",
            each.against,
            UNKNOWN if each.difference is None else _signed(each.difference),
            UNKNOWN if each.interval is None else _span(each.interval),
            "unknown" if each.noise is None else f"±{_points(each.noise)}",
            _verdict(each),
            _cost_change(each),
            f"{each.tasks:,}",
        ]
        for each in sweep.effects
    ]
    of = f" of {', '.join(sweep.configs)}" if sweep.configs else ""
    return Table(f"Sweep{of}: effects in percentage points", _HEADER, rows)


def sweep_sentences(sweep: SweepResults) -> Iterator[str]:
    for effect in sweep.effects:
        yield " ".join(_about(effect))
    measured = [each for each in sweep.effects if each.tasks]
    if any(each.noise is not None for each in measured):
        yield "Noise is the gap that running one level twice, in the same way, stays under 95% of the time."
    elif measured:
        yield "With one attempt, the noise between repeats is unknown. Run again with --attempts 5."
    if len({each.factor for each in sweep.effects}) > 1 or len(sweep.configs) > 1:
        yield "Each effect is an average over the other factors and configurations, and may not hold in each."
    for variant, shown in sweep.variants.items():
        if shown != variant:
            yield f"{variant} is on the leaderboard as {shown}, which is the same setup."


def _about(effect: Effect) -> Iterator[str]:
    level, against = (f"{effect.factor}={each}" for each in (effect.level, effect.against))
    if effect.difference is None or effect.interval is None:
        yield f"{level} and {against} have no scored task in common, so the effect is unknown."
        return
    gap = f"{_points(effect.difference)} points {'above' if effect.difference > 0 else 'below'}"
    finding = (
        f"{level} scores {gap if abs(effect.difference) > _NOTHING else 'the same as'} {against} "
        f"(95% interval {_span(effect.interval)}) on {counted(effect.tasks, 'task')}."
    )
    yield finding if effect.winner is not None else f"No clear effect: {finding}"
    if effect.tasks < stats.FEWEST_TASKS:
        yield f"A verdict takes {stats.FEWEST_TASKS} tasks or more."
    elif effect.winner is None and (effect.interval[0] > 0 or effect.interval[1] < 0):
        yield "That interval leaves out 0, but among this many comparisons it could be chance."
    if (change := effect.cost_change) and abs(change) > _NOTHING:
        dearer = "more" if change > 0 else "less"
        yield f"It costs {_points(change)}% {dearer}, at {dollars(effect.cost_usd)} a trial."
    if effect.unpaired:
        yield f"This leaves out {counted(effect.unpaired, 'task score')} that only one of the two has."


def _verdict(effect: Effect) -> str:
    if effect.winner is not None:
        return "better" if effect.winner == effect.level else "worse"
    return "too few tasks" if effect.tasks < stats.FEWEST_TASKS else "not clear"


def _cost_change(effect: Effect) -> str:
    if effect.cost_usd is None:
        return "unknown"
    if effect.cost_change is None:
        return f"+{dollars(effect.cost_usd)}" if effect.cost_usd else "free"
    return f"{_signed(effect.cost_change)}%"


def _points(share: float) -> str:
    """A small gap keeps its first digit, so that an interval never seems to touch 0 when it does not."""
    size = abs(share) * 100
    decimals = -math.floor(math.log10(size)) if abs(share) > _NOTHING and size < 0.05 else 1
    return f"{size:,.{decimals}f}"


def _signed(share: float) -> str:
    return "0.0" if abs(share) <= _NOTHING else f"{'+' if share > 0 else '-'}{_points(share)}"


def _span(interval: Interval) -> str:
    return " to ".join(map(_signed, interval))
