"""A gate's limits, read so that none can be taken for a hundred times more or less than was meant."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ownbench.errors import InputError
from ownbench.text import excerpt

Figure = float | str | None

_WRITTEN = re.compile(r"(\$?)\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*([a-z%]*)", re.ASCII)
_PERCENT = dict.fromkeys(["%", "pt", "pts", "point", "points"], 0.01)


class Limits(NamedTuple):
    min_score: float | None
    """A fraction, as is `max_drop`."""
    max_drop: float | None
    max_cost: float | None
    max_p99: float | None
    max_hard_fails: float | None

    @property
    def any(self) -> bool:
        return any(limit is not None for limit in self)


def read_limits(
    min_score: Figure, max_drop: Figure, max_cost: Figure, max_p99: Figure, max_hard_fails: Figure
) -> Limits:
    seconds = {"": 1, "s": 1, "ms": 0.001, "min": 60}
    return Limits(
        _score(min_score),
        _drop(max_drop),
        _amount(max_cost, "--max-cost", {"": 1, "$": 1, "usd": 1}, "dollars, as in 2.50"),
        _amount(max_p99, "--max-p99", seconds, "a time, as in 30s, 800ms or 5min"),
        _count(max_hard_fails),
    )


def _score(given: Figure) -> float | None:
    wanted = "a score, as in 80% or 0.8"
    bare = _amount(given, "--min-score", {"": 1, "%": 1}, wanted)
    if bare is None:
        return None
    if bare > 100:
        raise _refusal(given, "--min-score", wanted)
    return bare / 100 if bare > 1 or "%" in str(given) else bare


def _drop(given: Figure) -> float | None:
    wanted = "points out of 100, as in 5"
    drop = _amount(given, "--max-drop", {"": 0.01, **_PERCENT}, wanted)
    if drop is not None and drop > 1:
        raise _refusal(given, "--max-drop", wanted)
    if drop and drop < 0.01 and not str(given).strip().lower().endswith(tuple(_PERCENT)):
        mend = (
            f"For {drop * 1e4:g} points write {drop * 1e4:g}%, and for less than one write {drop * 100:g}%."
        )
        raise InputError(f"{given} could be points or a fraction. {mend}", "--max-drop")
    return drop


def _count(given: Figure) -> float | None:
    wanted = "a whole number, as in 0"
    if (count := _amount(given, "--max-hard-fails", {"": 1}, wanted)) and count % 1:
        raise _refusal(given, "--max-hard-fails", wanted)
    return count


def _amount(given: Figure, flag: str, units: Mapping[str, float], wanted: str) -> float | None:
    if given is None:
        return None
    parts = _WRITTEN.fullmatch(str(given).strip().lower()[:100])
    if not parts or parts[1] + parts[3] not in units:
        raise _refusal(given, flag, wanted)
    return float(parts[2]) * units[parts[1] + parts[3]]


def _refusal(given: Figure, flag: str, wanted: str) -> InputError:
    return InputError(f'"{excerpt(str(given))}" is not a limit. Give {wanted}.', flag)
