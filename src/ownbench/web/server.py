"""Listening."""

import contextlib
from collections.abc import AsyncIterator
from typing import NamedTuple

from aiohttp import web

from ownbench.errors import InputError
from ownbench.review.passes import Visitor, link
from ownbench.store import open_store
from ownbench.suites import Project
from ownbench.web.app import application


class Address(NamedTuple):
    host: str
    port: int
    secret: bytes

    def link(self, visitor: Visitor) -> str:
        return link(visitor, self.secret, self.host, self.port)


@contextlib.asynccontextmanager
async def listening(suite: str | None, host: str, port: int) -> AsyncIterator[Address]:
    """Port 0 is any that is free."""
    with open_store(Project.find().store, create=True) as store:
        secret = store.secret()
    runner = web.AppRunner(application(secret, suite), access_log=None)  # a log would hold the tokens
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            mend = "Choose another --port or --host."
            raise InputError(f"cannot listen here ({error.strerror}). {mend}", f"{host}:{port}") from None
        yield Address(host, runner.addresses[0][1], secret)
    finally:
        await runner.cleanup()
