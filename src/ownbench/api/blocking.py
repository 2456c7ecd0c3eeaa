"""Waiting for a coroutine from ordinary code, in a script or in a notebook."""

import asyncio
import contextlib
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels `work`, lets it clean up, and then raises `KeyboardInterrupt`."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _on_another_thread(work)  # a notebook's own loop is busy with the cell
    return asyncio.run(work)


def _on_another_thread(work: Coroutine[Any, Any, T]) -> T:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with contextlib.closing(loop), ThreadPoolExecutor(1) as thread:
        result = thread.submit(loop.run_until_complete, task)
        try:
            return result.result()
        except BaseException:  # whatever a signal's handler raises
            loop.call_soon_threadsafe(task.cancel)
            raise
