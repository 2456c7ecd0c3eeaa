"""Listening."""

import contextlib
import ipaddress
import socket
from collections.abc import AsyncIterator
from typing import NamedTuple

from aiohttp import web

from ownbench.api.watching import require_suite
from ownbench.errors import InputError
from ownbench.review.passes import Visitor, link
from ownbench.store import open_store
from ownbench.suites import Project
from ownbench.web.app import application

_GRACE = 2
"""Seconds that a request has to finish, once the server is told to end."""


class Address(NamedTuple):
    host: str
    port: int
    secret: bytes
    is_private: bool = True
    """Whether only this machine can reach it."""

    def link(self, visitor: Visitor) -> str:
        return link(visitor, self.secret, self.host, self.port)


@contextlib.asynccontextmanager
async def listening(suite: str | None, host: str, port: int) -> AsyncIterator[Address]:
    """Port 0 is any that is free."""
    require_suite(suite)
    with open_store(Project.find().store, create=True) as store:
        secret = store.secret()
    app = application(store.folder, suite)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_GRACE)  # a log would hold the tokens
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, UnicodeError) as error:
            why = error.strerror if isinstance(error, OSError) else "that is not a host's name"
            raise InputError(
                f"cannot listen here ({why}). Choose another --port or --host.", f"{host}:{port}"
            ) from None
        is_private = all(ipaddress.ip_address(bound[0]).is_loopback for bound in runner.addresses)
        yield Address(reachable(host), runner.addresses[0][1], secret, is_private)
    finally:
        await runner.cleanup()


def reachable(host: str) -> str:
    """What to put in a link. 0.0.0.0 and :: stand for every address, and lead nowhere themselves."""
    try:
        everywhere = ipaddress.ip_address(host)
    except ValueError:
        return host
    if not everywhere.is_unspecified:
        return host
    name = socket.gethostname()
    with contextlib.suppress(OSError):
        for *_, found in socket.getaddrinfo(name, 0, socket.AF_INET6 if ":" in host else socket.AF_INET):
            address = ipaddress.ip_address(found[0])
            if not (address.is_loopback or address.is_link_local):
                return str(address)
    return name
