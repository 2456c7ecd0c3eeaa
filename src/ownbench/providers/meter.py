"""The account of one agent attempt's requests."""

from ownbench.providers.client import Client
from ownbench.providers.clock import Clock
from ownbench.records import Attempt, Step, Usage


class Meter:
    def __init__(self, client: Client | None, clock: Clock) -> None:
        self.requests = 0
        self.usage: Usage | None = None
        self.cost_usd: float | None = None
        self.served_model: str | None = None
        self.served_host: str | None = None
        self.last_request: bytes | None = None
        self.last_reply: bytes | None = None
        self.steps: list[Step] = []
        self.halt: Attempt | None = None
        """The provider's or the budget's reason for ending the attempt."""
        self._client = client
        self._clock = clock
