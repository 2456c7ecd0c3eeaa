"""Servers that a task needs, started inside its box."""

import asyncio
import shlex
from collections.abc import Sequence

from ownbench.records import Service
from ownbench.sandbox.box import Box
from ownbench.sandbox.protocol import SandboxError
from ownbench.text import excerpt

_SECONDS_TO_START = 60
_POLL_SECONDS = 0.1
_SETTLE_POLLS = 10

_DEBIAN_POSTGRES = 'PATH="$PATH:$(ls -d /usr/lib/postgresql/*/bin 2>/dev/null | sort -V | tail -1)"'
_POSTGRES = Service(
    start=(
        f'{_DEBIAN_POSTGRES}; export PGDATA="$TMPDIR/postgres"; '
        "initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 && "
        """pg_ctl --wait --options="-F -c unix_socket_directories=''" start"""
    ),
    ready='grep -q ready "$TMPDIR/postgres/postmaster.pid"',
    env={
        "PGHOST": "127.0.0.1",
        "PGUSER": "postgres",
        "DATABASE_URL": "postgresql://postgres@127.0.0.1/postgres",
    },
)
_KNOWN = {"postgres": _POSTGRES, "postgresql": _POSTGRES}


async def start_services(box: Box, services: Sequence[Service]) -> None:
    for number, written in enumerate(services):
        service = _KNOWN.get(written.start.lower(), written)
        box.env |= service.env or {}
        files = f"{box.places.tmp}/service-{number}"
        # It may stay in the foreground or put itself in the background.
        stem = shlex.quote(files)
        line = f"{{ (\n{service.start}\n); echo $? >{stem}.status; }} >{stem}.log 2>&1 &"
        await box.run(line, seconds=_SECONDS_TO_START)
        if problem := await _wait_until_ready(box, service, f"{files}.status"):
            log = (await box.read(f"{files}.log")).decode(errors="replace")
            raise SandboxError(
                f'the service "{excerpt(written.start, 50)}" {problem}: {excerpt(log[-200:], 200)}', log
            )


async def _wait_until_ready(box: Box, service: Service, status_file: str) -> str | None:
    """With no `ready` command, a service is ready when it has exited well, or has lasted a second."""
    clock = asyncio.get_running_loop().time
    deadline, polls = clock() + _SECONDS_TO_START, 0
    while clock() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        polls += 1
        status = (await box.read(status_file)).strip() if await box.find(status_file) else b""
        if status not in (b"", b"0"):
            return f"exited with status {status.decode()}"
        if service.ready is None and (status or polls >= _SETTLE_POLLS):
            return None
        if service.ready and (await box.run(service.ready, seconds=_SECONDS_TO_START)).status == 0:
            return None
    return f"was not ready within {_SECONDS_TO_START} s"
