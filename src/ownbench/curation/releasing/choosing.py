"""Which tasks go next. It reads no score and no file."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ownbench.records import Task, digest


@dataclass
class _Category:
    waiting: list[Task]
    quota: float
    """Its part of this release, in points."""
    owed: float
    """How far earlier releases fell short of its part, less what this one has taken."""

    @property
    def turn(self) -> float:
        """The Sainte-Laguë rule, for seats of unequal size. The lowest goes first."""
        return (self.waiting[0].points / 2 - self.owed) / self.quota


def choose(
    tasks: Sequence[Task], share: float = 0.1, *, seed: int = 0, held_back: Collection[str] = ()
) -> list[Task]:
    """Private tasks worth about `share` of the private points, and at least one if there is any.

    `tasks` is the whole suite, since those already released tell which categories have had their turn.
    The order of `tasks` has no bearing on which are chosen, and the result keeps it.
    """
    categories = _categories(tasks, share, seed, held_back)
    left = share * sum(task.points for task in tasks if task.status == "private")
    lightest = min(
        (task for each in categories for task in each.waiting), key=lambda task: task.points, default=None
    )
    chosen = set()
    while categories and left > 0:
        category = min(categories, key=lambda each: each.turn)
        task = category.waiting.pop(0)
        if task.points < 2 * left:  # or else the total would end further from its aim
            chosen.add(task.id)
            left -= task.points
            category.owed -= task.points
        if not category.waiting:
            categories = [each for each in categories if each.waiting]
    return [task for task in tasks if task.id in chosen] or ([lightest] if lightest else [])


def _categories(
    tasks: Sequence[Task], share: float, seed: int, held_back: Collection[str]
) -> list[_Category]:
    gone: defaultdict[str | None, float] = defaultdict(float)
    for task in tasks:
        gone[task.category] += task.points if task.released else 0
    # Each release draws afresh, so that no task is at the back of every queue.
    draw = seed, sum(bool(task.released) for task in tasks)
    private = sorted((task for task in tasks if task.status == "private"), key=lambda t: digest((draw, t.id)))
    members: dict[str | None, list[Task]] = {}
    for task in private:
        members.setdefault(task.category, []).append(task)
    total, released = sum(task.points for task in private), sum(gone[name] for name in members)
    categories = []
    for name, own in members.items():
        points, heaviest = sum(task.points for task in own), max(task.points for task in own)
        # The past evens out what whole tasks cannot. It must not drain a category that is new.
        owed = min(max(released * points / total - gone[name], -heaviest), heaviest)
        if waiting := [task for task in own if task.id not in held_back]:
            categories.append(_Category(waiting, share * points, owed))
    return categories
