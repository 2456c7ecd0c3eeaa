"""A Python function as the system under test."""

import asyncio
import time
from typing import ClassVar

from ownbench.errors import InputError
from ownbench.harnesses.protocol import Harness, Services
from ownbench.records import Attempt, Config, Outcome, Prompt, Task, Transcript
from ownbench.text import excerpt, well_formed
from ownbench.validation import as_text

_USUAL_CONCURRENCY = 4


class Function(Harness):
    opaque: ClassVar[bool] = True

    def __init__(self, config: Config, services: Services) -> None:
        if config.name not in services.functions:
            raise InputError(
                'a function is given from Python, as in ownbench.run(suite, {"mine": function}).'
            )
        self._function = services.functions[config.name]
        self.lane = "functions"
        self.concurrency = services.concurrency or config.concurrency or _USUAL_CONCURRENCY

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        started = time.monotonic()
        try:
            async with asyncio.timeout(prompt.timeout) as limit:
                returned = await self._function(prompt.messages[-1].content, task)
        except Exception as error:
            if limit.expired():
                return Attempt(outcome=Outcome.TIMEOUT, seconds=prompt.timeout)
            return Attempt(outcome=Outcome.ERROR, error=well_formed(excerpt(repr(error), 400)))
        transcript = Transcript(output="" if returned is None else as_text(returned))
        return Attempt(outcome=Outcome.OK, transcript=transcript, seconds=time.monotonic() - started)
