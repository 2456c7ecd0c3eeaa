"""The one process runner: a time limit, capped output, and no survivors."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from ownbench.records import Record

OUTPUT_LIMIT = 1 << 20
_DRAIN_SECONDS = 1.0
_PROC = Path("/proc")


class Finished(Record, frozen=True):
    status: int | None
    """The exit status, or `None` if time ran out."""
    stdout: str
    stderr: str


class _Capped:
    """The start and the end of a stream, which is where its meaning usually is."""

    def __init__(self, limit: int) -> None:
        self._half = limit // 2
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - 2 * self._half) > 0:
            del self._kept[self._half : self._half + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode(errors="replace")


class _Watcher(asyncio.SubprocessProtocol):
    def __init__(self, limit: int) -> None:
        self.streams = {1: _Capped(limit), 2: _Capped(limit)}
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.streams[fd].add(data)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_process(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    stdin: bytes = b"",
    output_limit: int = OUTPUT_LIMIT,
) -> Finished:
    """Run `command` with exactly `env`. What it started ends with it, at the limit, or on cancellation."""
    starting = asyncio.ensure_future(
        asyncio.get_running_loop().subprocess_exec(
            lambda: _Watcher(output_limit),
            *command,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
    )
    try:
        # Cancelled while it connects the pipes, asyncio would end only the leader and wait for the rest.
        transport, watcher = await asyncio.shield(starting)
        feed = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        feed.write(stdin)
        feed.close()
        # Wait for the exit rather than for the pipes, which a background child may hold open.
        in_time = await _within(seconds, watcher.exited)
    finally:
        transport, watcher = await starting
        _end_tree(transport.get_pid())
        try:
            await _within(_DRAIN_SECONDS, watcher.drained)
        finally:
            transport.close()
    status = transport.get_returncode() if in_time else None
    return Finished(status, watcher.streams[1].text(), watcher.streams[2].text())


def _end_tree(leader: int) -> None:
    strays = _strays(leader)  # first, while their parents are alive to lead to them
    for target in (-leader, *strays):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _strays(leader: int) -> set[int]:
    """The leader's session and its descendants, some of which leave the group, as `timeout` does.

    Without /proc there are none to find. Nor is there a trail to an orphan in a session of its own.
    """
    found, parents = set(), {}
    for folder in _PROC.glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):
            pid = int(folder.name)
            _, parent, _, session, *_ = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            parents[pid] = int(parent)
            if int(session) == leader:
                found.add(pid)
    while children := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= children
    return found


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
