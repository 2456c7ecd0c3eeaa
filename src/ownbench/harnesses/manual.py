"""An attempt that a person ran by hand, and now hands in."""

from ownbench.errors import InputError
from ownbench.harnesses.baselines import Nothing
from ownbench.harnesses.protocol import Services
from ownbench.records import Attempt, Config, Outcome, Prompt, Task


class Manual(Nothing):
    def __init__(self, config: Config, services: Services) -> None:
        if services.handed_in is None:
            raise InputError(
                "this is run by hand. Log each attempt with: ownbench record TASK -c NAME --diff FILE"
            )
        super().__init__(config, services)
        self._transcript = services.handed_in

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt:
        told = self._transcript.by_hand
        assert told
        seconds = None if told.minutes is None else told.minutes * 60
        return Attempt(
            outcome=Outcome.OK, transcript=self._transcript, seconds=seconds, cost_usd=told.cost_usd
        )
