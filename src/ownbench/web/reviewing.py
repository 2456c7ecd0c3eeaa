"""A reviewer's own queue."""

import asyncio

from aiohttp import web

from ownbench.api import marking
from ownbench.review.forms import Change
from ownbench.web.visits import Section, Visit, as_json

section = Section("Your queue", "/queue", "reviewer")


@section.route("GET", "/queue")
async def queue(visit: Visit) -> web.Response:
    found, held = await asyncio.to_thread(marking.queue, visit.visitor)
    return await visit.page("marking.html", queue=found, data=marking.for_script(found, held))


@section.route("POST", "/queue")
async def save(visit: Visit) -> web.Response:
    changes = await visit.posted(list[Change])
    return as_json(await asyncio.to_thread(marking.save, visit.visitor, changes))


@section.route("GET", "/queue/{item}")
async def item(visit: Visit) -> web.Response:
    item_id = visit.request.match_info["item"]
    seen = await asyncio.to_thread(marking.item, visit.visitor, item_id)
    pictures = [
        (marking.page_name(file, page), f"{visit.root}/queue/{item_id}/{position}/{page}")
        for position, file in enumerate(seen.task.files)
        for page in range(len(file.sizes))
    ]
    texts = await asyncio.to_thread(marking.text_files, seen.task)
    return await visit.page("marking_item.html", seen=seen, pictures=pictures, texts=texts)


@section.route("GET", "/queue/{item}/{file:[0-9]+}/{page:[0-9]+}")
async def picture(visit: Visit) -> web.Response:
    asked = visit.request.match_info
    media_type, data = await asyncio.to_thread(
        marking.item_picture, visit.visitor, asked["item"], int(asked["file"]), int(asked["page"])
    )
    return web.Response(body=data, content_type=media_type)
