"""The account of one agent attempt's requests."""

import asyncio
from collections.abc import Awaitable, Callable

from ownbench.providers.client import Call, Client
from ownbench.providers.clock import Clock
from ownbench.providers.dialects import Dialect
from ownbench.providers.protocol import Reply
from ownbench.providers.trajectory import Trajectory
from ownbench.records import Attempt, Outcome, Step, Usage

KEY_IN_REPLY = "the reply holds the key in a form that cannot be cut out, so it was withheld"
_LONGEST_GRACE = 120.0


class Meter:
    def __init__(self, client: Client | None, clock: Clock) -> None:
        self.client = client
        self.requests = 0
        self.served_model: str | None = None
        self.served_host: str | None = None
        self.last_request: bytes | None = None
        self.last_reply: bytes | None = None
        self.last_outcome: Outcome | None = None
        self.overflowed = False
        """The last request was turned down for its length."""
        self.halt: Attempt | None = None
        """The provider's or the budget's reason for ending the attempt."""
        self._clock = clock
        self._trajectory = Trajectory()
        self._usage: Usage | None = None
        self._cost = 0.0
        self._usage_known = self._cost_known = client is not None
        self._open: set[asyncio.Task[None]] = set()

    @property
    def usage(self) -> Usage | None:
        return (self._usage or Usage()) if self._usage_known else None

    @property
    def cost_usd(self) -> float | None:
        return self._cost if self._cost_known else None

    @property
    def steps(self) -> list[Step]:
        return self._trajectory.steps

    async def request(
        self,
        dialect: Dialect,
        encode: Callable[[int | None], bytes],
        send: Callable[[bytes], Awaitable[Reply]],
        max_tokens: int | None,
    ) -> Call:
        """The call ends with a reply, with an excess for the agent to mend, or with `halt` set.

        If this is cancelled, a request that has gone out runs on until `settle`, so that its usage is known.
        """
        call = Call(encode, send, max_tokens, waiting=self._clock.paused, begun=self.requests > 0)
        if self.halt:
            return call
        task = asyncio.create_task(self._make(dialect, call))
        self._open.add(task)
        task.add_done_callback(self._open.discard)
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            call.wanted = False
            if not call.in_flight:
                task.cancel()
            raise
        return call

    async def settle(self) -> None:
        """Give requests in flight a tenth of the time limit to end. The rest are charged their worst case."""
        task = asyncio.current_task()
        interrupted = task and task.cancelling() and not self._clock.ran_out
        with self._clock.paused():
            try:
                if self._open and not interrupted:
                    await asyncio.wait(self._open, timeout=min(_LONGEST_GRACE, self._clock.limit / 10))
            finally:
                for each in self._open:
                    each.cancel()
                await asyncio.gather(*self._open, return_exceptions=True)

    def take_on_trust(self, usage: Usage, cost: float | None) -> None:
        """An agent's own totals, for requests that went round the gateway. The ledger is not charged."""
        self.requests = max(self.requests, 1)
        self._usage, self._usage_known = usage, True
        self._cost, self._cost_known = cost or 0.0, cost is not None

    def stop(self, reason: Attempt) -> None:
        self.halt = self.halt or reason
        self._clock.halt()

    async def _make(self, dialect: Dialect, call: Call) -> None:
        assert self.client
        try:
            attempt = await self.client.make(call)
        finally:
            self._count(call)
            if call.request:
                self._trajectory.add_results(dialect, call.request)
        if not call.wanted:
            return
        if call.request:
            self.last_request, self.last_reply = call.request, attempt.transcript.reply
        self.last_outcome = attempt.outcome
        self.overflowed = bool(not call.reply and call.error and call.error.excess == "context")
        if reply := call.reply:
            self.served_model = reply.model or self.served_model
            self.served_host = reply.host or self.served_host
            self._trajectory.add_reply(dialect, reply.document or b"")
            if reply.document is None:
                self.stop(Attempt(outcome=Outcome.ERROR, error=KEY_IN_REPLY))
        elif attempt.fatal or not (call.error and call.error.excess):
            self.stop(attempt)

    def _count(self, call: Call) -> None:
        """As for a chat trial, a try that failed adds what it is known to have cost."""
        if call.request is None:
            return
        self.requests += 1
        self.last_request = self.last_request or call.request
        if call.usage:
            self._usage = self._usage + call.usage if self._usage else call.usage
        self._cost += call.cost or 0.0
        lost = call.usage_lost and call.error is None
        self._usage_known &= not lost and not (call.reply and call.usage is None)
        self._cost_known &= not lost and not (call.usage and call.cost is None)
