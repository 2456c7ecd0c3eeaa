"""Two configurations' scores, on the tasks that both have."""

from typing import NamedTuple

import numpy as np

from ownbench import stats
from ownbench.analysis.results import Column, Scores
from ownbench.records import Task, digest, portable
from ownbench.store import Flags, Ints


class Pair(NamedTuple):
    """`a` and `b` have the same tasks in the same order."""

    a: Scores
    b: Scores
    graded: bool
    """Whether any attempt has a score other than 0 or 1."""
    changed: int
    """Tasks that both have by id, and are left out since they are not asked or graded alike."""

    @property
    def size(self) -> int:
        return len(self.a.tasks)

    def at(self, rows: Ints | Flags) -> "Pair":
        return self._replace(a=self.a.at(rows), b=self.b.at(rows))

    def test(self, alpha: float = stats.ALPHA) -> stats.Paired:
        """`a` less `b`, by `a`'s points. It needs one task or more."""
        return stats.paired(self.a.means, self.b.means, self.a.points, graded=self.graded, alpha=alpha)

    @property
    def attempts(self) -> float:
        """The harmonic mean, which is what the noise in a task's mean goes by."""
        return float(2 / (1 / self.a.attempts + 1 / self.b.attempts).mean())

    def variation(self) -> stats.Variation:
        """It needs two tasks or more. With single attempts, it cannot tell tasks from attempts apart."""
        repeated = (each.variances[each.attempts > 1] for each in (self.a, self.b))
        within = sum(float(each.mean()) for each in repeated if len(each))
        return stats.observed_variation(self.a.means - self.b.means, within, self.attempts, self.graded)


def pair(a: Column, b: Column) -> Pair:
    """The columns may be of different suites, or of different versions of one."""
    graded = a.is_graded or b.is_graded
    if a.tasks is b.tasks:
        _, in_a, in_b = np.intersect1d(a.scores.tasks, b.scores.tasks, True, return_indices=True)
        return Pair(a.scores.at(in_a), b.scores.at(in_b), graded, 0)
    rows = {b.tasks[position].id: (row, position) for row, position in enumerate(b.scores.tasks.tolist())}
    common, changed = [], 0
    for row, position in enumerate(a.scores.tasks.tolist()):
        if found := rows.get((task := a.tasks[position]).id):
            if is_same_task(task, b.tasks[found[1]]):
                common.append((row, found[0]))
            else:
                changed += 1
    in_a, in_b = np.array(common, dtype=np.int64).reshape(-1, 2).T
    return Pair(a.scores.at(in_a), b.scores.at(in_b), graded, changed)


def is_same_task(one: Task, other: Task) -> bool:
    """Of an imported task, often no more is known than its id."""
    return one == other or one.is_imported or other.is_imported or essence(one) == essence(other)


def essence(task: Task) -> str:
    """A hash of what a task asks and how it is graded. Points, labels and limits are not part of it."""
    workspace = task.workspace and task.workspace.portable()
    asked = task.prompt, task.history, task.system, task.choices, portable(task.files), workspace
    return digest((asked, task.grade_key))
