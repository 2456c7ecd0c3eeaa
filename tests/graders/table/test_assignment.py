import numpy as np
from scipy.optimize import linear_sum_assignment

from ownbench.graders.table.assignment import cheapest_pairs


def test_the_pairs_cost_as_little_as_scipys():
    chance = np.random.default_rng(0)
    for _ in range(300):
        shape = chance.integers(1, 20, size=2)
        costs = -chance.integers(chance.choice([2, 5, 1000]), size=shape).astype(float)
        rows, columns = zip(*cheapest_pairs(costs), strict=True)
        assert len(set(rows)) == len(set(columns)) == min(shape)
        assert costs[rows, columns].sum() == costs[linear_sum_assignment(costs)].sum()
