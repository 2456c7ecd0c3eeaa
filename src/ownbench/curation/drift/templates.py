"""Seeing through the instructions that tasks are wrapped in and real queries are not."""

from collections import Counter
from collections.abc import Sequence

from ownbench.curation.drift.wording import Words

_RUN = 3
_EDGE = ("",) * (_RUN - 1)
"""Padding, which makes a run of a lone first or last word, such as "Question:"."""
_FEWEST_TASKS = 3
_SOME, _NEARLY_ALL = 0.15, 0.8
_RARER_IN_LOG = 20
_LAYERS = 3


def without_templates(tasks: Sequence[Words], queries: Sequence[Words]) -> list[Words]:
    """Each task without the runs of words that many tasks have and the log all but lacks."""
    known = {word for query in queries for word in query}
    bare = list(tasks)
    for _ in range(_LAYERS):
        shares = _template_runs(bare, queries)
        peeled = [_peeled(task, shares, known) for task in bare]
        if peeled == bare:
            break
        bare = peeled
    return bare


def _runs(words: Words) -> list[Words]:
    padded = _EDGE + words + _EDGE
    return list(zip(*(padded[at:] for at in range(_RUN)), strict=False))


def _template_runs(tasks: Sequence[Words], queries: Sequence[Words]) -> dict[Words, float]:
    """With the share of tasks that have each."""
    counts = Counter(run for task in tasks for run in set(_runs(task)))
    fewest = max(_FEWEST_TASKS, _SOME * len(tasks))
    shares = {run: count / len(tasks) for run, count in counts.items() if count >= fewest}
    logged = Counter(run for query in queries for run in shares.keys() & _runs(query))
    return {run: share for run, share in shares.items() if logged[run] / len(queries) < share / _RARER_IN_LOG}


def _peeled(task: Words, shares: dict[Words, float], known: set[str]) -> Words:
    found = [shares.get(run, 0.0) for run in _runs(task)]
    if not (commonest := max(found)):
        return task
    # A rarer run is the template's end and a common first word of what it wraps.
    rest = tuple(word for at, word in enumerate(task) if max(found[at : at + _RUN]) < 0.9 * commonest)
    telling = [word for word in rest if not word.isdecimal()]
    if len(telling) < _RUN:
        return task
    # What only some tasks share may be a topic that the log has lost, unless it wraps the log's own words.
    is_like_log = sum(word in known for word in telling) >= 0.75 * len(telling)
    return rest if commonest >= _NEARLY_ALL or is_like_log else task
