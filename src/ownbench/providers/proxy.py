"""A way out of a box to named hosts, and to no others."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence


@contextlib.asynccontextmanager
async def host_proxy(hosts: Sequence[str]) -> AsyncIterator[Callable[[], asyncio.Protocol]]:
    """An HTTP proxy, for `Box.listen`."""
    yield asyncio.Protocol
