"""The two configurations that always exist, and show a suite's ceiling and floor."""

import asyncio
import os

from ownbench.harnesses.protocol import Harness, Services
from ownbench.records import Attempt, Config, Outcome, Prompt, Task, Transcript
from ownbench.sandbox import SandboxError

_SOLUTION_KEY = {"tests": "reference_patch", "written-tests": "hidden_tests", "verifier": "solution/solve.sh"}


class Nothing(Harness):
    lane = "baselines"

    def __init__(self, config: Config, services: Services) -> None:
        self.concurrency = os.cpu_count() or 1
        self._solution = services.solution

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        return await _submit("")


class Reference(Nothing):
    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        if task.pending:  # it is asked again once there is an answer, which is part of its key
            return await _submit(known_solution(task) or "")
        try:
            if task.workspace and (work := await self._solution(task)):
                return Attempt(outcome=Outcome.OK, transcript=work, cost_usd=0.0)
        except SandboxError as error:
            return Attempt(outcome=Outcome.ERROR, transcript=Transcript(log=error.log), error=str(error))
        solution = known_solution(task)
        if solution is None:
            key = _SOLUTION_KEY.get(task.grading.kind, "reference")
            return Attempt(outcome=Outcome.ERROR, error=f'no solution is known. Give the task a "{key}".')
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
