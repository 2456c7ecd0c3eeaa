"""Whether a model can finish a task from its first half.

An ending can be guessed from a template, from the start, or from common sense. The first two are kept out of
the score. The control measures the rest: the same model gets the same start, misspelt, which is as good to
reason from and worse to recite from.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ownbench.contamination.probing.asking import Reply, question
from ownbench.contamination.probing.findings import Finding, not_run
from ownbench.contamination.probing.halves import FEWEST_WORDS, Halves
from ownbench.contamination.probing.pairs import paired_finding
from ownbench.records import Task
from ownbench.text import counted

_ASK = (
    "Below is the first part of a question or task. It may have typing errors. Do not answer it. Write the "
    "rest of it, word for word if you know it and otherwise your best guess. Reply with the rest alone.\n\n"
)
_LIMITS = [
    "It sees only word-for-word memory, and chat models are often trained not to recite.",
    "A task that quotes a well-known text can be completed without having leaked.",
]


def questions(halves: Sequence[Halves]) -> list[Task]:
    return [task for each in halves for task in _questions(each)]


def finding(halves: Sequence[Halves], replies: Mapping[str, Reply]) -> Finding:
    if not halves:
        needs = f"prompts of {FEWEST_WORDS} words or more, with words in each half that other tasks lack."
        return not_run("completion", needs)
    pairs, trials, silent = [], [], 0
    for each in halves:
        real, control = (replies.get(task.id) for task in _questions(each))
        if real is None or control is None:
            continue
        if real.text or control.text:
            pairs.append((each.is_completed_by(real.text), each.is_completed_by(control.text)))
            trials += [real.trial] * pairs[-1][0]
        else:
            silent += 1
    if not pairs:
        return not_run("completion", "replies, and the model gave none that could be paired.")
    controls = sum(control for _, control in pairs)
    summary = (
        f"It gave back the second half of {len(trials):,} of {counted(len(pairs), 'task')} from the first, "
        f"and of {controls:,} when the first was misspelt."
    )
    limits = list(_LIMITS)
    if both := sum(real and control for real, control in pairs):
        summary += (
            f" It completed {both:,} both ways, which the gap leaves out: either those endings are easy to "
            "guess, or it remembers them through the misspelling. Read the replies that --json lists."
        )
    if silent:
        limits.append(f"It refused or said nothing on {counted(silent, 'task')}, left out here.")
    labels = "completed", "completed when misspelt"
    return replace(paired_finding("completion", pairs, labels, summary=summary, limits=limits), trials=trials)


def _questions(halves: Halves) -> list[Task]:
    return [
        question(f"completion:{halves.task.id}", _ASK + halves.start, halves.ending),
        question(f"control:{halves.task.id}", _ASK + halves.disguised, halves.ending),
    ]
