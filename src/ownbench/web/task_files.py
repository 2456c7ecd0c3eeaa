"""Serving a task's files to whoever may see the task."""

import asyncio

from aiohttp import web

from ownbench.api import task_files
from ownbench.records import Task
from ownbench.web.visits import Visit

PICTURE = "/{file:[0-9]{1,9}}/{page:[0-9]{1,9}}"
"""Ends the route of a handler that calls `picture_of`."""


async def files_of(visit: Visit, task: Task, folder: str) -> task_files.Files:
    """`folder` is that route, less its ending."""
    return await asyncio.to_thread(task_files.linked, task, visit.root + folder)


async def picture_of(visit: Visit, task: Task) -> web.Response:
    file, page = (int(visit.request.match_info[name]) for name in ("file", "page"))
    media_type, data = await asyncio.to_thread(task_files.page_of, task, file, page)
    return web.Response(body=data, content_type=media_type)
