"""Finding tasks that ask the same thing, in time that grows with the suite and not with its square."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ownbench.curation.questions import Question, likeness, questions
from ownbench.records import Task

_BANDS, _ROWS = 32, 2
"""Of MinHash. Two tasks with half of their words in common meet in some band 9,999 times in 10,000."""
_NEIGHBOURS = 3
"""How many of the tasks before it in a band's bucket a task is paired with."""
_LEAST_OVERLAP = 0.3
_MOST_READ = 4
"""How many of its likest earlier tasks a task is read against."""


class Duplicate(NamedTuple):
    first: Task
    second: Task
    """It comes later in the tasks that were given."""
    similarity: float
    """From 0 to 1, of the sentences in which they differ."""
    conflicting: bool = False
    """They ask the very same, and their answer keys differ."""


def near_duplicates(tasks: Sequence[Task]) -> list[Duplicate]:
    """Pairs that ask the same in the same or nearly the same words. Other numbers make another question.

    Of many copies, not every pair is listed. `duplicate_groups` joins them up.
    """
    asked = questions(tasks)
    found, originals = [], dict[object, int]()
    for at, question in enumerate(asked):
        wording = (question.setting, question.words) if question.words else at
        if (first := originals.setdefault(wording, at)) != at:
            found.append(Duplicate(tasks[first], tasks[at], 1.0, question.contradicts(asked[first])))
    distinct = [at for at in originals.values() if asked[at].own]
    for one, other in _candidates([asked[at] for at in distinct]):
        first, second = distinct[one], distinct[other]
        if (similarity := likeness(asked[first], asked[second])) is not None:
            found.append(Duplicate(tasks[first], tasks[second], similarity))
    return found


def duplicate_groups(pairs: Sequence[Duplicate]) -> list[list[Task]]:
    """The tasks that are copies of each other, directly or through a third."""
    groups: dict[str, list[Task]] = {}
    for pair in pairs:
        kept, joining = (groups.setdefault(task.id, [task]) for task in (pair.first, pair.second))
        if kept is not joining:
            kept.extend(joining)
            groups.update((task.id, kept) for task in joining)
    return list({group[0].id: group for group in groups.values()}.values())


def _candidates(asked: Sequence[Question]) -> Iterator[tuple[int, int]]:
    if (count := len(asked)) < 2:
        return
    signatures = _signatures(asked)
    kinds: dict[object, int] = {}
    kind = np.array([kinds.setdefault((each.setting, each.figures), len(kinds)) for each in asked])
    keys = np.array([crc32(repr(sorted(each.key)).encode()) for each in asked])
    met = []
    for band in np.split(signatures, _BANDS, axis=1):
        order = np.lexsort((keys, *band.T, kind))  # within a bucket, those with one answer stand together
        for step in range(1, _NEIGHBOURS + 1):
            one, other = order[:-step], order[step:]
            same = (kind[one] == kind[other]) & (band[one] == band[other]).all(axis=1)
            met.append(np.maximum(one, other)[same] * count + np.minimum(one, other)[same])
    later, earlier = np.divmod(np.unique(np.concatenate(met)), count)
    overlap = sum((row[later] == row[earlier] for row in signatures.T), np.zeros(len(later)))
    order = np.lexsort((-overlap, keys[later] != keys[earlier], later))
    order = order[overlap[order] >= _LEAST_OVERLAP * _BANDS * _ROWS]
    order = order[np.arange(len(order)) - np.searchsorted(later[order], later[order]) < _MOST_READ]
    yield from zip(earlier[order].tolist(), later[order].tolist(), strict=True)


def _signatures(asked: Sequence[Question]) -> NDArray[np.uint64]:
    hashes = np.fromiter((crc32(word.encode()) for each in asked for word in each.own), np.uint64)
    starts = np.cumsum([0, *(len(each.own) for each in asked[:-1])])
    odd = np.random.default_rng(0).integers(1 << 63, size=_BANDS * _ROWS, dtype=np.uint64) * 2 + 1
    return np.array([np.minimum.reduceat(hashes * factor, starts) for factor in odd]).T
