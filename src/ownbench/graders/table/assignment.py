"""The assignment problem, by shortest augmenting paths.

SciPy solves it too, but takes longer to import than a table of 2,000 rows takes to grade.
"""

import numpy as np
from numpy.typing import NDArray

_NOBODY = -1


def cheapest_pairs(costs: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Rows with columns, one to one and as many as can be, at the least cost in all."""
    if costs.shape[0] > costs.shape[1]:
        return [(row, column) for column, row in cheapest_pairs(np.ascontiguousarray(costs.T))]
    pairing = _Pairing(costs)
    # Rows with a close fit go first, so that few have to be moved later.
    for row in np.argsort(costs.min(axis=1), kind="stable").tolist():
        pairing.add(row)
    return list(enumerate(pairing.column_of.tolist()))


class _Pairing:
    """Each row that has been added holds a column that is cheapest for it once prices are added."""

    def __init__(self, costs: NDArray[np.float64]) -> None:
        self._costs = costs
        self._prices = np.zeros(costs.shape[1])
        self._row_of = np.full(costs.shape[1], _NOBODY)
        self.column_of = np.full(costs.shape[0], _NOBODY)

    def add(self, new: int) -> None:
        """Dijkstra's search for a free column, which takes all the columns at one distance together."""
        distance = self._costs[new] + self._prices
        came_from = np.full(len(distance), new)
        reached = np.zeros(len(distance), np.bool_)
        while True:
            least = distance[~reached].min()
            nearest = np.flatnonzero((distance == least) & ~reached)
            holders = self._row_of[nearest]
            if holders.min() == _NOBODY:
                break
            reached[nearest] = True
            ahead = np.flatnonzero(~reached)
            paid = self._costs[holders, nearest] + self._prices[nearest]
            moves = self._costs[np.ix_(holders, ahead)] - paid[:, None]
            onward = least + moves.min(axis=0) + self._prices[ahead]
            shorter = onward < distance[ahead]
            distance[ahead[shorter]] = onward[shorter]
            came_from[ahead[shorter]] = holders[moves[:, shorter].argmin(axis=0)]
        self._prices[reached] += least - distance[reached]
        column = nearest[holders.argmin()]
        while column != _NOBODY:
            row = self._row_of[column] = came_from[column]
            self.column_of[row], column = column, self.column_of[row]
