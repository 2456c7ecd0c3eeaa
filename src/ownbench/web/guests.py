"""What the arena and play have in common: a name to go by, and a task's files."""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web

from ownbench.api.viewing import picture_page
from ownbench.errors import InputError
from ownbench.media import text_of
from ownbench.records import Attachment, Task
from ownbench.review.people import LONGEST_NAME, Person, person_called
from ownbench.web.visits import Handler, Visit

Page = Callable[[Visit, Person], Awaitable[web.Response]]


def by_name(title: str, welcome: str) -> Callable[[Page], Handler]:
    """A page that first asks who is there. The browser keeps the name, and sends it in the query."""

    def asking(page: Page) -> Handler:
        async def handle(visit: Visit) -> web.Response:
            given, problem = visit.request.query.get("name"), ""
            try:
                person = None if given is None else person_called(given)
            except InputError as error:
                person, problem = None, str(error)
            if person:
                return await page(visit, person)
            return await visit.page(
                "who.html",
                title=title,
                welcome=welcome,
                given=given or "",
                problem=problem,
                longest=LONGEST_NAME,
            )

        return handle

    return asking


async def texts_of(task: Task) -> list[tuple[str, str]]:
    return [(file.name, await asyncio.to_thread(_text, file)) for file in task.files if file.is_text]


async def picture_of(visit: Visit, task: Task) -> web.Response:
    file, page = (int(visit.request.match_info[name]) for name in ("file", "page"))
    if file >= len(task.files):
        raise InputError("This task has no such file. Reload the page.")
    media_type, data = await asyncio.to_thread(picture_page, task.files[file], page)
    return web.Response(body=data, content_type=media_type)


def _text(file: Attachment) -> str:
    try:
        return text_of(file)
    except OSError:  # its message has the path, which is not for guests
        return "This file has changed or gone since the suite was run."
