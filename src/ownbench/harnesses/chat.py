"""The default harness: one request, one reply."""

from typing import ClassVar

from ownbench.harnesses.protocol import Harness, Services
from ownbench.records import Attempt, Config, Prompt, Task


class Chat(Harness):
    needs_model: ClassVar[bool] = True

    def __init__(self, config: Config, services: Services) -> None:
        self._client = services.clients.client(config)
        self.lane = self._client.endpoint
        self.concurrency = self._client.throttle.ceiling

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        return await self._client.ask(prompt)
