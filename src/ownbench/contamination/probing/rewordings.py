"""Whether a model does better on a task as it was written than on the same task in other words."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from ownbench.analysis.formats import percent
from ownbench.contamination.probing.asking import Asker, question, sample
from ownbench.contamination.probing.findings import Finding, not_run
from ownbench.contamination.probing.pairs import paired_finding
from ownbench.harnesses import prompt_for
from ownbench.records import Config, Task
from ownbench.text import counted

_ASK = (
    "Reword the task below. Change its phrasing and sentence structure as much as you can, but keep its "
    "meaning, difficulty and language, and keep every number, name, quotation, piece of code and instruction "
    "about the answer's form exactly. Do not solve it. Reply with the reworded task alone.\n\n"
)
_LIMITS = [
    "A rewording that is harder, or that changes the task, also opens a gap.",
    "A model that learnt the answer rather than the wording shows none.",
]


class Reworded(NamedTuple):
    variants: Mapping[str, Sequence[Task]] = {}
    """By the original's id."""
    writer: str | None = None
    written: int = 0
    unusable: int = 0
    missing: int = 0


async def reword(
    asker: Asker, tasks: Sequence[Task], config: Config, writer: Config | None, limit: int | None
) -> Reworded:
    """The tasks' own rewordings, and the writer's for those that have none. It is never shown an answer."""
    able = [task for task in tasks if (task.rewordings or writer) and _shows_prompt(task, config)]
    chosen = sample(able, limit)
    requests = {
        task.id: question(f"reword:{task.id}", _ASK + task.prompt, task.prompt)
        for task in chosen
        if not task.rewordings
    }
    replies = await asker.replies("writing", writer, list(requests.values())) if writer else {}
    variants, written, unusable, missing = {}, 0, 0, 0
    for task in chosen:
        texts = task.rewordings
        if not texts and (reply := replies.get(requests[task.id].id)):
            texts = (reply.text,) if reply.is_whole and reply.text else ()
        elif not texts and asker.is_dry:
            texts = (f"{task.prompt} (reworded)",)  # stands in for its length, in an estimate
        elif not texts:
            missing += 1
            continue
        if made := _variants(task, texts):
            variants[task.id] = made
            written += not task.rewordings
        else:
            unusable += 1
    return Reworded(variants, writer.name if writer else None, written, unusable, missing)


def finding(reworded: Reworded, scores: Mapping[str, float]) -> Finding:
    if not reworded.variants and (reworded.unusable or reworded.missing):
        return not_run("rewording", "whole rewordings that differ from their originals, and there were none.")
    if not reworded.variants:
        needs = (
            'tasks with "rewordings" of a prompt that the model is shown, or --writer CONFIG to write them.'
        )
        return not_run("rewording", needs)
    pairs = [
        (scores[original], fmean(given))
        for original, variants in reworded.variants.items()
        if original in scores and (given := [scores[each.id] for each in variants if each.id in scores])
    ]
    if not pairs:
        return not_run("rewording", "a score on both a task and its rewording, and there is none.")
    limits = list(_LIMITS)
    if reworded.written:
        limits.append(
            f"The rewordings of {counted(reworded.written, 'task')} are model-written, by {reworded.writer}, "
            "and nobody has checked that they ask the same thing."
        )
    if reworded.unusable:
        limits.append(
            f"Left out for an empty, cut-off or unchanged rewording: {counted(reworded.unusable, 'task')}."
        )
    original, variant = (percent(fmean(each)) for each in zip(*pairs, strict=True))
    summary = (
        f"It scores {original} on {counted(len(pairs), 'task')} as written, and {variant} in other words."
    )
    labels = "as written", "reworded (model-written)" if reworded.written else "reworded"
    return paired_finding("rewording", pairs, labels, summary=summary, limits=limits)


def _variants(task: Task, texts: Sequence[str]) -> list[Task]:
    others = [text for text in dict.fromkeys(texts) if text.split() != task.prompt.split()]
    return [
        replace(task, id=f"reworded:{number}:{task.id}", prompt=text, rewordings=())
        for number, text in enumerate(others, 1)
    ]


def _shows_prompt(task: Task, config: Config) -> bool:
    """A template may build its text from columns alone, and a machine's stages have prompts of their own."""
    if task.workspace and task.workspace.machine:
        return False
    return prompt_for(replace(task, prompt=f"{task.prompt}."), config) != prompt_for(task, config)
