"""One ATIF file for each trial."""

import contextlib
import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec

from ownbench.analysis import TrialLine, trial_lines
from ownbench.exchange.atif import wire
from ownbench.exchange.atif.parts import as_message
from ownbench.exchange.atif.turns import Call, Turn, turns_of
from ownbench.exchange.protocol import Source, Written
from ownbench.harnesses.prompts import prompt_for
from ownbench.providers.documents import Json
from ownbench.records import Config, Prompt, Transcript, Usage
from ownbench.text import well_formed
from ownbench.writing import file_names

_SCHEMA = "ATIF-v1.8"
_TOLD_ELSEWHERE = ("output", "cost_usd", "input_tokens", "output_tokens")


def write_trajectories(source: Source, folder: Path | None) -> Written:
    assert folder
    results = source.results()
    configs = {column.config.name: column.config for column in results.columns}
    cells = [cell for column in results.columns for cell in column.cells]
    tasks = {cell.task.id: cell.task for cell in cells}
    usages = {result.trial: result.usage for cell in cells for result in (*cell.attempts, *cell.failures)}
    config_names, task_names = file_names(configs), file_names(tasks)
    total = 0
    for line in trial_lines(source.store, results):
        config = configs[line.config]
        document = _trajectory(
            line,
            config,
            prompt_for(tasks[line.task], config),
            source.store.trials.transcript(line.trial),
            usages[line.trial],
            folder,
        )
        name = f"{config_names[line.config]}__{task_names[line.task]}__{line.trial}.json"
        (folder / name).write_text(json.dumps(document, indent=2) + "\n")
        total += 1
    return Written(total)


def _trajectory(
    line: TrialLine, config: Config, prompt: Prompt, transcript: Transcript, usage: Usage | None, folder: Path
) -> Json:
    """Of the configuration, only names go in: its `env` and `base_url` may hold secrets."""
    ids = (f"call_{number}" for number in count(1))
    effort = _known(reasoning_effort=config.effort)
    replies = [_agent_step(turn, ids, folder) | effort for turn in turns_of(transcript, line.outcome)]
    metrics = _metrics(usage, line.cost_usd)
    if config.harness == "chat" and replies and metrics:
        replies[-1]["metrics"] = metrics
    given = list(_given(prompt))
    if config.harness == "chat" and prompt.files and (sent := wire.last_question(transcript)):
        given[-1]["message"] = as_message(sent, folder)
    steps = [*given, *replies]
    totals = {name if name == "extra" else f"total_{name}": value for name, value in metrics.items()}
    facts = {name: value for name, value in msgspec.to_builtins(line).items() if name not in _TOLD_ELSEWHERE}
    return {
        "schema_version": _SCHEMA,
        "session_id": line.trial,
        "agent": _known(
            name=config.harness,
            version=config.harness_version or config.version or "unknown",
            model_name=config.model,
        ),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": totals | {"total_steps": len(steps)},
        "extra": _known(**facts),
    }


def _given(prompt: Prompt) -> Iterator[Json]:
    if prompt.system:
        yield {"source": "system", "message": prompt.system}
    for turn in prompt.messages:
        if turn.role == "assistant":  # the task's words, and not this model's
            yield {"source": "agent", "message": turn.content, "is_copied_context": True}
        else:
            yield {"source": turn.role, "message": turn.content}


def _agent_step(turn: Turn, ids: Iterator[str], folder: Path) -> Json:
    reasoning, message = well_formed(turn.reasoning), "\n\n".join(turn.texts)
    if not reasoning and message.lstrip().startswith("<think>"):
        thought, _, message = message.lstrip().removeprefix("<think>").partition("</think>")
        reasoning, message = thought.strip(), message.lstrip()
    calls = {next(ids): call for call in turn.calls}
    results = list(_results(turn, calls, folder))
    return _known(
        source="agent",
        message=message,
        reasoning_content=reasoning or None,
        tool_calls=[
            {
                "tool_call_id": name,
                "function_name": call.step.tool or "",
                "arguments": _object(call.step.text),
            }
            for name, call in calls.items()
        ]
        or None,
        observation={"results": results} if results else None,
    )


def _results(turn: Turn, calls: dict[str, Call], folder: Path) -> Iterator[Json]:
    """Loose images can only be a call's if it is the turn's only one."""
    loose = turn.loose_images
    for name, call in calls.items():
        if call.result:
            images = call.seen.images if call.seen else ()
            if len(calls) == 1:
                images, loose = (*images, *loose), ()
            yield {"source_call_id": name, "content": as_message([call.result.text, *images], folder)}
    yield from ({"content": step.text} for step in turn.strays)
    if loose:
        yield {"content": as_message(loose, folder)}


def _object(arguments: str) -> Json:
    """ATIF takes only an object, which a free-form tool or a garbled call does not give."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(arguments, type=Json)
    return {"input": arguments}


def _metrics(usage: Usage | None, cost: float | None) -> Json:
    """A provider that says nothing of caching or reasoning is stored with 0, so those zeros are left out."""
    if usage is None:
        return _known(cost_usd=cost)
    parts = _known(reasoning_tokens=usage.reasoning or None, cache_write_tokens=usage.cache_write or None)
    return _known(
        prompt_tokens=usage.prompt,
        completion_tokens=usage.output,
        cached_tokens=usage.cache_read or None,
        cost_usd=cost,
        extra=parts or None,
    )


def _known(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
