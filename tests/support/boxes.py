"""Using a box from a plain test, and seeing what outlives it."""

import asyncio
import contextlib
import time
from pathlib import Path

from ownbench.records import Workspace
from ownbench.sandbox import Workspaces


def in_a_box(work, workspace=None, sandbox="bubblewrap", **shown):
    """Await `work(box)`, or run it if it is a shell line. Returns its result and the change that it made."""

    async def run():
        with contextlib.closing(Workspaces(sandbox)) as workspaces:
            async with workspaces.view(workspace or Workspace()) as view:
                async with view.box(**shown) as box:
                    result = await (box.run(work, seconds=60) if isinstance(work, str) else work(box))
                patch, _ = await view.capture()
            return result, view.base.change(patch)

    return asyncio.run(run())


def running(marker):
    """The ids of this machine's processes whose command line holds `marker`."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [int(path.parent.name)] if marker.encode() in path.read_bytes() else []
    return found


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(condition())
