"""The options of a report, as they are given and once they are checked."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from ownbench import analysis
from ownbench.analysis.public_board import PublicBoard
from ownbench.errors import InputError, suggestion


class View(NamedTuple):
    """The arguments of `analysis.leaderboard`."""

    by: str
    interval: str
    filters: analysis.Filters
    strength: float | None
    horizon: bool
    public: PublicBoard | None
    matches: Mapping[str, str] | None


class ReportOptions(NamedTuple):
    by: str = "category"
    interval: str = "beta"
    tags: str | Sequence[str] = ()
    categories: str | Sequence[str] = ()
    filters: str | Sequence[str] = ()
    since: str | date | None = None
    until: str | date | None = None
    ran_since: str | date | None = None
    ran_until: str | date | None = None
    points: str = "written"
    strength: float | None = None
    horizon: bool = False
    against: str | os.PathLike[str] | None = None
    columns: Mapping[str, str] | None = None
    matches: Mapping[str, str] | None = None

    def checked(self) -> View:
        if self.against is None and (self.columns or self.matches):
            raise InputError("this is for a public leaderboard. Add --against FILE.", "--column or --match")
        public = None if self.against is None else analysis.read_board(Path(self.against), self.columns or {})
        dated = analysis.period(self.since, self.until)
        ran = analysis.period(self.ran_since, self.ran_until, "--ran-")
        filters = analysis.Filters(
            tags=_several(self.tags),
            categories=_several(self.categories),
            tasks=_several(self.filters),
            since=dated[0],
            until=dated[1],
            ran_since=ran[0],
            ran_until=ran[1],
        )
        strength = _strength(self.points, self.strength)
        return View(self.by, self.interval, filters, strength, self.horizon, public, self.matches)


def _several(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _strength(points: str, given: float | None) -> float | None:
    if points not in (kinds := ("written", "dynamic")):
        raise InputError(f'unknown points "{points}". {suggestion(points, kinds)}')
    if points == "written" and given is not None:
        raise InputError("this is for dynamic points. Add --points dynamic.", "--strength")
    return analysis.STRENGTH if points == "dynamic" and given is None else given
