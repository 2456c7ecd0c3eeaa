"""Answer keys that most models contradict in the same way."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ownbench.analysis.formats import listed
from ownbench.curation.health.actions import Commands
from ownbench.curation.health.answers import READABLE, Answer, answer_in
from ownbench.curation.health.findings import Finding, Unchecked
from ownbench.curation.health.panel import Graded, Panel
from ownbench.graders.reading import comparable
from ownbench.records import Task
from ownbench.stats.items import consensus
from ownbench.store import Store
from ownbench.text import counted, excerpt

_KEY = Answer("", "")
"""The vote of a trial that passed."""
_OPEN_COINCIDENCE = 0.1
"""The least chance that two wrong answers to an open question are the same. Mistakes are not random."""
_POSSIBLE, _LIKELY = (0.17, 3), (0.05, 100)
"""The most chance by guessing, and the least odds."""
_ODDS_OF_A_PAIR = 10
"""The least, if just two agree. Two weak models share a wrong answer to 3% of GSM8K's questions."""
_BINARY = {"yes", "no", "true", "false"}


def wrong_keys(panel: Panel, store: Store, commands: Commands) -> Iterator[Finding | Unchecked]:
    if len(panel.models) < 2:
        reason = "To find wrong keys, 2 different models must agree, and 3 or more do it far better."
        yield Unchecked(kinds=["wrong_key"], reason=reason)
        return
    if len(panel.models) == 2:
        reason = "With 2 models, a wrong key shows only on an open question, and if both are strong. Run 3."
        yield Unchecked(kinds=["wrong_key"], reason=reason)
    suspects = np.flatnonzero((panel.by_model < 0.5).sum(axis=0) >= 2)
    readable = [int(at) for at in suspects if _has_key(panel.tasks[at])]
    votes = {at: _votes(panel, store, at) for at in readable}
    habits = Counter(answer.meaning for each in votes.values() for answer in each.values() if answer != _KEY)
    labels = _labels(panel.tasks)
    for at, cast in votes.items():
        if finding := _finding(panel, at, cast, habits, labels, commands):
            yield finding
    unread = [panel.tasks[at].id for at, cast in votes.items() if sum(v != _KEY for v in cast.values()) < 2]
    if unread:
        reason = (
            f"The keys of {counted(len(unread), 'failed task')} ({listed(unread, 2)}) were not checked: "
            "the replies are missing, decline, vary between attempts, or are prose with no stated answer."
        )
        yield Unchecked(kinds=["wrong_key"], reason=reason)


def _has_key(task: Task) -> bool:
    return task.grading.kind in READABLE and (bool(task.answers) or task.is_imported)


def _votes(panel: Panel, store: Store, at: int) -> dict[int, Answer]:
    """By model, the answer of most of its trials that gave one."""
    task = panel.tasks[at]
    trials = [each for each in panel.graded(at) if not (each.abstained or each.hard_fail)]
    work = store.trials.work({each.trial: panel.grade_keys[at] for each in trials})

    def vote(trial: Graded) -> Answer | None:
        return _KEY if task.passes(trial.score) else answer_in(work[trial.trial], task)

    given: dict[int, list[Answer]] = defaultdict(list)
    for trial in trials:
        if trial.trial in work and (answer := vote(trial)) is not None:
            given[panel.models.index(panel.model_names[trial.config])].append(answer)
    return {model: most for model, answers in given.items() if (most := _majority(answers)) is not None}


def _majority(answers: Sequence[Answer]) -> Answer | None:
    for meaning, count in Counter(answer.meaning for answer in answers).most_common(1):
        if 2 * count > len(answers):
            return min((each for each in answers if each.meaning == meaning), key=lambda each: len(each.text))
    return None


def _labels(tasks: Sequence[Task]) -> set[str]:
    """The keys that recur so often that the tasks with them are a choice among labels."""
    uses = Counter(comparable(task.answer) for task in tasks if task.answer and not task.choices)
    return {key for key, count in uses.items() if count >= max(3, uses.total() / 10)}


def _coincidence(task: Task, labels: set[str], habit: float) -> float:
    key = comparable(task.answer or "")
    if task.choices:
        return 1 / max(1, len(task.choices) - len(task.answers))
    if key in _BINARY:
        return 1.0
    return max(_OPEN_COINCIDENCE, habit, 1 / max(1, len(labels) - 1) if key in labels else 0)


def _finding(
    panel: Panel,
    at: int,
    votes: Mapping[int, Answer],
    habits: Counter[str],
    labels: set[str],
    commands: Commands,
) -> Finding | None:
    task, answer = panel.tasks[at], _majority([*votes.values()])
    if answer is None or answer == _KEY:
        return None
    agreeing = [model for model, vote in votes.items() if vote.meaning == answer.meaning]
    for_key = [model for model, vote in votes.items() if vote == _KEY]
    # An answer that is given to many tasks, such as 0 or an error message, says little about this one.
    elsewhere = habits.total() - len(votes) + len(for_key)
    habit = (habits[answer.meaning] - len(agreeing)) / (elsewhere + 1)
    rates = panel.rates[:, at]
    chance, odds = consensus(rates[agreeing], rates[for_key], len(votes), _coincidence(task, labels, habit))
    least_odds = _POSSIBLE[1] if len(agreeing) > 2 else _ODDS_OF_A_PAIR
    if len(agreeing) < 2 or chance > _POSSIBLE[0] or odds < least_odds:
        return None
    is_likely = len(agreeing) > 2 and chance <= _LIKELY[0] and odds >= _LIKELY[1]
    key = " or ".join(f'"{excerpt(each.rpartition("####")[2], 40)}"' for each in task.answers)
    said = f'{len(agreeing)} of {len(votes)} models answer "{excerpt(answer.text, 40)}"'
    return Finding(
        kind="wrong_key",
        task=task.id,
        place=task.place or None,
        confidence="likely" if is_likely else "possible",
        summary=f"{'Likely' if is_likely else 'Possible'}: {said}{f', and the key is {key}' if key else ''}.",
        evidence={
            "key": list(task.answers),
            "answer": answer.text,
            "agreeing": [panel.models[model] for model in agreeing],
            "for_key": [panel.models[model] for model in for_key],
            "answered": len(votes),
            "by_guessing": chance,
            "odds": odds,
        },
        action="Work it out yourself. If they are right, mend the key and grade again.",
        commands=commands.replies(panel, at) + commands.grade(),
    )
