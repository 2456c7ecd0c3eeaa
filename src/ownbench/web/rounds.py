"""The owner's view of blind rounds."""

import asyncio

from aiohttp import web

from ownbench.api import reviewing
from ownbench.web.task_files import PICTURE, files_of, picture_of
from ownbench.web.visits import Section, Visit, as_json

section = Section("Reviews", "/rounds", "owner")


@section.route("GET", "/rounds")
async def rounds(visit: Visit) -> web.Response:
    return await visit.page("rounds.html", rounds=await asyncio.to_thread(reviewing.all_rounds))


@section.route("GET", "/rounds/{round}")
async def one_round(visit: Visit) -> web.Response:
    url = visit.request.url
    status = await asyncio.to_thread(
        reviewing.round_status, visit.request.match_info["round"], host=url.host or "", port=url.port or 80
    )
    return await visit.page(
        "round.html",
        round=status,
        discussion=await asyncio.to_thread(reviewing.discuss_round, status.round),
        results=await asyncio.to_thread(reviewing.reveal_round, status.round) if status.revealed else None,
    )


@section.route("GET", "/rounds/{round}/{item}")
async def one_item(visit: Visit) -> web.Response:
    round, item = (visit.request.match_info[part] for part in ("round", "item"))
    seen = await asyncio.to_thread(reviewing.blinded_item, round, item)
    files = await files_of(visit, seen.task, f"/rounds/{round}/{item}")
    return await visit.page("round_item.html", round=round, item=item, seen=seen, files=files)


@section.route("GET", "/rounds/{round}/{item}" + PICTURE)
async def picture(visit: Visit) -> web.Response:
    round, item = (visit.request.match_info[part] for part in ("round", "item"))
    return await picture_of(visit, (await asyncio.to_thread(reviewing.blinded_item, round, item)).task)


@section.route("POST", "/rounds/{round}/reveal")
async def reveal(visit: Visit) -> web.Response:
    revealed = await asyncio.to_thread(reviewing.reveal_round, visit.request.match_info["round"])
    return as_json({"revealed": revealed.revealed})
