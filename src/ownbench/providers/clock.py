"""An agent's time limit, which does not run while a provider makes it wait."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterator


class Clock:
    def __init__(self, limit: float) -> None:
        self.limit = limit
        self._timeout: asyncio.Timeout | None = None
        self._counted = 0.0
        self._since: float | None = None
        self._pauses = 0
        self._halted = False

    @property
    def seconds(self) -> float:
        """The time that has counted so far."""
        return self._counted + (0.0 if self._since is None else time.monotonic() - self._since)

    @property
    def ran_out(self) -> bool:
        return self._timeout is not None and self._timeout.expired() and not self._halted

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` at the limit, or at once after `halt`."""
        try:
            async with asyncio.timeout(None) as self._timeout:
                self._settle()
                yield
        finally:
            self._timeout = None
            self._settle()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        self._settle()
        try:
            yield
        finally:
            self._pauses -= 1
            self._settle()

    def halt(self) -> None:
        self._halted = True
        self._settle()

    def _settle(self) -> None:
        ticking = self._timeout is not None and not self._pauses
        self._counted, self._since = self.seconds, time.monotonic() if ticking else None
        if self._timeout and not self._timeout.expired():
            now = asyncio.get_running_loop().time()
            self._timeout.reschedule(
                now if self._halted else now + self.limit - self._counted if ticking else None
            )
