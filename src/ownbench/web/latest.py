"""What takes long to build from the store, kept until the store changes."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from aiohttp import web

T = TypeVar("T")

_QUICK = 0.1
"""Seconds. What is built sooner than this is worth waiting for."""
_REST = 4
"""During a run, a slow build is followed by this many times as long without one."""
_MOST_KEPT = 8


class Built(NamedTuple, Generic[T]):
    value: T
    stamp: Hashable
    started: float
    """Seconds since 1970."""
    took: float


class Latest:
    """For one event loop. Requests that come together share a build."""

    def __init__(self) -> None:
        self._built: dict[Hashable, Built[Any]] = {}
        self._building: dict[Hashable, asyncio.Task[Built[Any]]] = {}

    async def get(self, key: Hashable, stamp: Hashable, build: Callable[[], T], *, may_lag: bool) -> Built[T]:
        """With `may_lag`, a slow build goes on in the background, and the one before it is given."""
        last = self._built.get(key)
        if last and last.stamp == stamp:
            return last
        if last and may_lag and last.took > _QUICK:
            if time.time() > last.started + last.took * (1 + _REST):
                self._begin(key, stamp, build)
            return last
        built = await asyncio.shield(self._begin(key, stamp, build))
        if built.stamp != stamp and not may_lag:  # it had begun before the last change
            built = await asyncio.shield(self._begin(key, stamp, build))
        return built

    def _begin(self, key: Hashable, stamp: Hashable, build: Callable[[], T]) -> asyncio.Task[Built[T]]:
        if key not in self._building:
            self._building[key] = asyncio.create_task(self._build(key, stamp, build))
            # A failure in the background is met again, and shown, by the next request.
            self._building[key].add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._building[key]

    async def _build(self, key: Hashable, stamp: Hashable, build: Callable[[], T]) -> Built[T]:
        started = time.time()
        try:
            value = await asyncio.to_thread(build)
        finally:
            del self._building[key]
            self._built.pop(key, None)
        built = self._built[key] = Built(value, stamp, started, time.time() - started)
        if len(self._built) > _MOST_KEPT:
            del self._built[next(iter(self._built))]
        return built


LATEST = web.AppKey("latest", Latest)
