"""Holds the real key while the agent holds a dummy."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from ownbench.providers.meter import Meter


class Gateway:
    token: str
    """The dummy key, which opens this gateway alone."""

    def protocol(self) -> asyncio.Protocol:
        """For `Box.listen`."""
        raise NotImplementedError

    def variables(self, port: int) -> dict[str, str]:
        """The usual base-URL and key variables of the configured provider's protocol."""
        raise NotImplementedError


@contextlib.asynccontextmanager
async def open_gateway(meter: Meter) -> AsyncIterator[Gateway]:
    yield Gateway()
