"""Taking a machine through a task's stages, whoever does the work."""

import asyncio
import contextlib
import difflib
import os
import stat
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from ownbench.records import Workspace
from ownbench.records.machine import HealthCheck, Stage, State
from ownbench.sandbox.machines.pool import Machines
from ownbench.sandbox.machines.rewards import verify
from ownbench.sandbox.machines.room import Room
from ownbench.sandbox.preparing import SETUP_SECONDS
from ownbench.sandbox.protocol import SandboxError
from ownbench.text import excerpt

_LONGEST_SHOWN = 1 << 17
_LONGEST_DIFF = 1 << 20


async def play(
    machines: Machines, workspace: Workspace, room: Room, work: Callable[[Stage], Awaitable[bool]]
) -> tuple[State, ...]:
    """How each stage that was played ended. `work` does one, and says whether it can go on to another."""
    assert workspace.machine
    stages = workspace.machine.stages
    states: list[State] = []
    await room.mark()
    for stage in stages:
        if problem := await _begin(room, stage):
            if not states:
                raise SandboxError(problem)
            states[-1] = replace(states[-1], blocked=problem)
            break
        can_go_on = await work(stage)
        states.append(await room.state())
        if not can_go_on or stage is stages[-1]:
            break
        if stage.min_reward and await _falls_short(machines, workspace, stage, states[-1]):
            states[-1] = replace(states[-1], fell_short=True)
            break
    return tuple(states)


async def _falls_short(machines: Machines, workspace: Workspace, stage: Stage, state: State) -> bool:
    """Tests that break stop nothing, so that the trial is whole once they are mended."""
    with contextlib.suppress(SandboxError, OSError):
        return (await verify(machines, workspace, stage, state)).falls_short(stage)
    return False


async def _begin(room: Room, stage: Stage) -> str | None:
    """Why the stage cannot start, if it cannot."""
    of_stage = f" of {stage.name}" if stage.name else ""
    try:
        if stage.files:
            await room.upload(stage.files, room.box.places.app)
    except OSError as error:
        return f"the files{of_stage} could not be put in place: {error}"
    if stage.has_setup:
        finished = await room.run_file(f"{room.box.places.app}/setup.sh", SETUP_SECONDS)
        if finished.status != 0:
            return f"setup.sh{of_stage} failed: {excerpt(finished.log[-200:], 200) or finished.status}"
    for check in stage.health_checks:
        if not await _is_healthy(room, check):
            return f'the health check{of_stage} failed: "{excerpt(check.command)}"'
    return None


async def _is_healthy(room: Room, check: HealthCheck) -> bool:
    for tried in range(check.tries):
        await asyncio.sleep(check.interval if tried else 0)
        if (await room.box.run(check.command, seconds=check.seconds)).status == 0:
            return True
    return False


def as_diff(state: State, original: Path | None) -> bytes:
    """For people and the audit to read. Grading uses the state itself."""
    shown = bytearray()
    for entry in sorted(state.entries, key=lambda entry: entry.path):
        if b"/.git/" in entry.path:
            continue
        old, new = b"a" + entry.path, b"/dev/null" if entry.mode is None else b"b" + entry.path
        before = _original(original, entry.path)
        texts = (before or b"", entry.content)
        if stat.S_ISDIR(entry.mode or 0):
            shown += b"Folder %s\n" % new
        elif len(shown) > _LONGEST_DIFF or any(len(text) > _LONGEST_SHOWN or b"\0" in text for text in texts):
            shown += b"Files %s and %s differ\n" % (old, new)
        else:
            sides = [[line + b"\n" for line in text.splitlines()] for text in texts]
            lines = list(difflib.diff_bytes(difflib.unified_diff, sides[0], sides[1]))
            shown += b"--- %s\n+++ %s\n" % (b"/dev/null" if before is None and entry.mode else old, new)
            shown += b"".join(lines[2:])
    return bytes(shown)


def _original(tree: Path | None, path: bytes) -> bytes | None:
    """Never through a link, which here would lead to the host's own files."""
    with contextlib.suppress(OSError, RuntimeError):
        if tree and (file := tree / os.fsdecode(path).lstrip("/")).resolve() == file and file.is_file():
            with file.open("rb") as opened:
                return opened.read(_LONGEST_SHOWN + 1)
    return None
