"""What the owner should know before publishing, though it stops nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path

from ownbench.analysis.formats import percent
from ownbench.analysis.task_list import NO_VALUE
from ownbench.curation.releasing.leaks import Guard
from ownbench.curation.releasing.outcome import Replacement, some
from ownbench.curation.releasing.packing import File, Packed
from ownbench.records import Task
from ownbench.suites import Project
from ownbench.suites.secrets import without_keys

_SOON_DAYS = 7
_OFF_TARGET = 1.5
_ALIKE = 0.7
"""The share of their pairs of words that two tasks have in common."""
_WITH_METADATA = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".zip", ".mp3", ".mp4", ".mov", ".wav")


def on_timing(day: str, earlier: Sequence[str]) -> Iterator[str]:
    near = [
        each for each in earlier if abs(date.fromisoformat(day) - date.fromisoformat(each)).days < _SOON_DAYS
    ]
    if near:
        yield f"This suite already had a release on {near[-1]}. This is another, with other tasks."


def on_balance(categories: Sequence[Replacement], aim: float | None, reached: float) -> Iterator[str]:
    if aim and not 1 / _OFF_TARGET < reached / aim < _OFF_TARGET:
        yield f"{percent(reached)} is as near to {percent(aim)} as the tasks that can go allow."
    if not any(each.tasks_left for each in categories):
        yield "No private task is left, so there is no headline score until you add some."
    elif empty := [each.category or NO_VALUE for each in categories if not each.tasks_left]:
        yield f"No private task is left in {', '.join(empty)}. The headline score says nothing of that work."


def on_contents(project: Project, tasks: Sequence[Packed], guard: Guard) -> Iterator[str]:
    going = {each.task.id for each in tasks}
    files = {
        file.origin: file for each in tasks for file in (each.shown | each.graded).values() if file.origin
    }
    for origin, file in files.items():
        name = project.name_of(origin)
        if others := guard.sharers(file, going):
            yield f"{name} is published, and is also used by {some(others)}, still private. Read it first."
        if origin.suffix.lower() in _WITH_METADATA:
            yield f"{name} is copied as it is, with any author, comments or history that it holds."
    if columns := sorted({key for each in tasks for key in each.fields.get("metadata", ())} - {"canary"}):
        yield f"These columns are published, since a script or a template reads them: {', '.join(columns)}."
    for repo, name in {
        e.task.workspace.repo: e.fields["repo"] for e in tasks if e.task.workspace and e.fields
    }.items():
        own = " It holds this project, so publishing it may publish every task."
        yield (
            f'The repository "{name}" is needed to run the batch, and is not in it. The hidden tests and '
            f"reference patches that are show some of its code.{own * project.root.is_relative_to(repo)}"
        )


def on_secrets(project: Project, files: Mapping[str, File]) -> Iterator[str]:
    folders = [str(each) for each in (project.root, Path.home()) if len(each.parts) > 2]
    texts = {name: file.content.decode(errors="ignore") for name, file in files.items()}
    if found := [name for name, text in texts.items() if any(folder in text for folder in folders)]:
        yield f"A path on this machine is written in the batch's {some(found)}."
    if found := [name for name, text in texts.items() if without_keys(text) != text]:
        yield f"Something like an API key is written in the batch's {some(found)}."


def on_near_copies(going: Sequence[Task], staying: Sequence[Task]) -> Iterator[str]:
    """Tasks with one prompt are not alike if their files or repositories differ."""
    pairs = [_word_pairs(task) for task in staying]
    holders: dict[tuple[object, str], list[int]] = {}
    for position, own in enumerate(pairs):
        for pair in own:
            holders.setdefault(pair, []).append(position)
    alike = {}
    for task in going:
        own = _word_pairs(task)
        common = Counter(position for pair in own for position in holders.get(pair, ()))
        close = [staying[at].id for at, n in common.items() if n >= _ALIKE * max(len(own), len(pairs[at]))]
        if close:
            alike[task.id] = sorted(close)
    for name, close in list(alike.items())[:5]:
        yield f'"{name}" has a near-copy that stays private: {some(close)}. Release or retire that too.'
    if len(alike) > 5:
        yield f"So have {some(list(alike)[5:])}."


def _word_pairs(task: Task) -> set[tuple[object, str]]:
    given = frozenset(file.content for file in task.files), task.workspace and task.workspace.tree
    said = " ".join([*(turn.content for turn in task.history), task.prompt, *sorted(task.choices)])
    # Chinese and Japanese have no spaces, so each character counts as a word.
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", said.casefold())
    return {(given, f"{first} {second}") for first, second in zip(["", *words], words, strict=False)}
