"""How far raters agree beyond chance. Ratings are numbers, and one that is missing is NaN."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from ownbench.stats.intervals import Floats, Interval

Scale = Literal["labels", "points"]
"""Any two labels differ alike. Points differ by the square of their gap."""

_DRAWS, _AT_ONCE = 2000, 50
_TAIL = 0.025


class Coefficient(NamedTuple):
    value: float
    interval: Interval


def cohen_kappa(first: Floats, second: Floats, scale: Scale = "labels") -> Coefficient | None:
    """Cohen's kappa on the items that both rated, with quadratic weights for points.

    It is unknown on fewer than two items, and when all ratings are the same.
    """
    ratings = np.column_stack([first, second])
    if (items := _Items.of(ratings, scale)) is None:
        return None
    one, other = items.traits[:, 0], items.traits[:, 1]

    def kappa(sums: Floats) -> Floats:
        means = sums[:, 1:] / sums[:, :1]
        return 1 - means[:, 0] / items.distance(*np.hsplit(means[:, 1:], 2))

    sums = np.column_stack([np.ones(len(one)), items.distance(one, other), one, other])
    added = np.concatenate([[1.0, items.usual_disagreement], items.disputed, items.disputed])
    return _estimated(kappa, sums, items.counts, added)


def krippendorff_alpha(ratings: Floats, scale: Scale = "labels") -> Coefficient | None:
    """Krippendorff's nominal or interval alpha, from a row for each item and a column for each rater.

    It is unknown unless two items have two ratings each, and when all of those are the same.
    """
    if (items := _Items.of(ratings, scale)) is None:
        return None
    totals, sizes = items.traits.sum(axis=1), items.sizes
    centres, pairable = totals / sizes[:, None], float(items.counts @ sizes)

    def alpha(sums: Floats) -> Floats:
        means = sums[:, 1:] / sums[:, :1]
        return 1 - means[:, 0] / items.distance(means[:, 1:], means[:, 1:]) * (pairable - 1) / pairable

    sums = np.column_stack([sizes, items.distance(centres, centres) * sizes**2 / (sizes - 1), totals])
    return _estimated(
        alpha, sums, items.counts, 2 * np.concatenate([[1.0, items.usual_disagreement], items.disputed])
    )


class _Items:
    """The distinct rows of ratings. A rating's traits are what a mean distance can be computed from."""

    @classmethod
    def of(cls, ratings: Floats, scale: Scale) -> "_Items | None":
        pairable = ratings[(~np.isnan(ratings)).sum(axis=1) >= 2]
        is_known = len(pairable) >= 2 and np.nanmin(pairable) < np.nanmax(pairable)
        return cls(pairable, scale) if is_known else None

    def __init__(self, ratings: Floats, scale: Scale) -> None:
        self._scale = scale
        self._values, often = np.unique(ratings[~np.isnan(ratings)], return_counts=True)
        rows, counts = np.unique(np.nan_to_num(ratings, nan=np.inf), axis=0, return_counts=True)
        self.counts: Floats = counts.astype(float)
        self.sizes: Floats = np.isfinite(rows).sum(axis=1).astype(float)
        self.traits = self._traits(rows)
        shares, each = often / often.sum(), self._traits(self._values)
        differing = shares * (1 - shares)
        self.disputed: Floats = differing @ each / differing.sum()
        """The mean traits of two ratings drawn at random, given that they differ."""
        self.usual_disagreement = float(self.distance(shares @ each, shares @ each) / differing.sum())
        """The mean distance between those two."""

    def distance(self, one: Floats, other: Floats) -> Floats:
        """The mean distance between ratings drawn from two groups with these mean traits."""
        if self._scale == "labels":
            return np.asarray(1 - (one * other).sum(axis=-1))
        return np.asarray(one[..., 1] + other[..., 1] - 2 * one[..., 0] * other[..., 0])

    def _traits(self, ratings: Floats) -> Floats:
        if self._scale == "labels":
            return np.asarray(ratings[..., None] == self._values, dtype=float)
        centred = np.where(np.isfinite(ratings), ratings - self._values.mean(), 0.0)
        return np.stack([centred, centred**2], axis=-1)


def _estimated(
    coefficient: Callable[[Floats], Floats], sums: Floats, counts: Floats, added: Floats
) -> Coefficient:
    """The Bayesian bootstrap over items, widened as Clopper-Pearson is.

    The lower end counts one more item that is disputed, and the upper end one more that is agreed. So
    perfect agreement on a few items still has a wide interval. Column 1 holds the disagreement.
    """
    generator = np.random.default_rng(0)
    blocks = (generator.gamma(counts, size=(_AT_ONCE, len(counts))) for _ in range(_DRAWS // _AT_ONCE))
    drawn, weight = np.vstack([block @ sums for block in blocks]), generator.exponential(size=(_DRAWS, 1))
    agreed = np.where(np.arange(len(added)) == 1, 0.0, added)
    value = float(coefficient((counts @ sums)[None])[0])
    low = float(np.quantile(coefficient(drawn + weight * added), _TAIL))
    high = float(np.quantile(coefficient(drawn + weight * agreed), 1 - _TAIL))
    return Coefficient(value, (min(max(low, -1.0), value), max(min(high, 1.0), value)))
