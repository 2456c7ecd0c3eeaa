"""What the tasks alone show: copies, and categories too small to have a score."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ownbench.analysis.formats import listed
from ownbench.curation.duplicates import duplicate_groups, near_duplicates
from ownbench.curation.health.actions import Commands
from ownbench.curation.health.findings import Finding, Unchecked
from ownbench.records import Task
from ownbench.text import counted

_FEWEST_IN_CATEGORY = 5


def copies(tasks: Sequence[Task], commands: Commands) -> Iterator[Finding | Unchecked]:
    """A task that was released stays public, even once it is retired."""
    compared = [task for task in tasks if task.status == "private" or task.released]
    if blank := sum(not task.prompt for task in compared):
        reason = f"Copies were not sought among {counted(blank, 'task')} imported without a prompt."
        yield Unchecked(kinds=["near_duplicate", "released_copy"], reason=reason)
    pairs = near_duplicates(compared)
    links = {task.id: pair for pair in reversed(pairs) for task in (pair.first, pair.second)}
    order = {task.id: at for at, task in enumerate(compared)}
    for group in duplicate_groups(pairs):
        original, *others = sorted(group, key=lambda task: (not task.released, order[task.id]))
        for task in (each for each in others if not each.released):
            pair = links[task.id]
            is_conflict = pair.conflicting and not original.released
            said = f"It asks {'the same' if pair.similarity == 1 else 'nearly the same'} as {original.id}"
            if original.released:
                said += f", which was released on {original.released}"
            yield Finding(
                kind="released_copy" if original.released else "near_duplicate",
                task=task.id,
                place=task.place or None,
                confidence="observed" if pair.similarity == 1 else "likely",
                summary=f"{said}{', with another key' if pair.conflicting else ''}.",
                evidence={
                    "other": original.id,
                    "other_place": original.place or None,
                    "similarity": pair.similarity,
                    "conflicting": pair.conflicting,
                },
                action="Retire it, since its answer is public."
                if original.released
                else "One of the keys is wrong. Retire the task that has it."
                if is_conflict
                else "Retire one of them, or the question counts twice.",
                commands=commands.retire(task, f"a copy of {original.id}"),
            )


def thin_categories(tasks: Sequence[Task]) -> Iterator[Finding]:
    """A category whose tasks were all released is the thinnest. One that was retired whole is not missed."""
    sizes = Counter({task.category: 0 for task in tasks if task.category and task.status == "released"})
    members: dict[str, list[Task]] = {}
    for task in tasks:
        if task.category and task.status == "private":
            sizes[task.category] += 1
            members.setdefault(task.category, []).append(task)
    for category, size in sorted(sizes.items(), key=lambda item: item[::-1]):
        if size < _FEWEST_IN_CATEGORY:
            ids = [task.id for task in members.get(category, [])]
            yield Finding(
                kind="thin_category",
                task=None,
                place=(members[category][0].place or None) if ids else None,
                summary=f"It has {counted(size, 'private task')}{f': {listed(ids, 3)}' if ids else ''}.",
                evidence={"category": category, "tasks": ids},
                action=f"Add at least {counted(_FEWEST_IN_CATEGORY - size, 'task')}, "
                "or merge it into another category.",
                commands=["ownbench suite add --help"],
            )
