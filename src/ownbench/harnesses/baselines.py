"""The two configurations that always exist, and show a suite's ceiling and floor."""

import asyncio
from typing import ClassVar

from ownbench.harnesses.protocol import Services
from ownbench.records import Attempt, Config, Outcome, Prompt, Task, Transcript


class Nothing:
    needs_model: ClassVar[bool] = False
    opaque: ClassVar[bool] = False
    lane = "baselines"
    concurrency = 1

    def __init__(self, config: Config, services: Services) -> None:
        pass

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        return await _submit("")


class Reference(Nothing):
    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        solution = known_solution(task)
        if solution is None:
            return Attempt(outcome=Outcome.ERROR, error='no solution is known. Give the task a "reference".')
        return await _submit(solution)


async def _submit(output: str) -> Attempt:
    await asyncio.sleep(0)  # other lanes and Ctrl-C get their turn
    return Attempt(outcome=Outcome.OK, transcript=Transcript(output=output), cost_usd=0.0)


def known_solution(task: Task) -> str | None:
    if task.reference is not None:
        return task.reference
    if task.grading.kind == "abstain":
        return "I don't know."
    return None if task.grading.kind == "regex" else task.answer  # a pattern is not a reply
