"""Decoding and encoding, off the event loop."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar, TypeVarTuple

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


@cache
def workers() -> ThreadPoolExecutor:
    """Few, since a decoded photo is large, and not asyncio's own, where host names are looked up."""
    return ThreadPoolExecutor(min(4, os.cpu_count() or 1), "media")


async def in_background(work: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
    return await asyncio.get_running_loop().run_in_executor(workers(), work, *arguments)
