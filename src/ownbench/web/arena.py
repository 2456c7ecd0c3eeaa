"""The arena, and for the owner its ratings."""

import asyncio

from aiohttp import web

from ownbench.api import voting
from ownbench.records import Record
from ownbench.records.vote import Choice
from ownbench.review.people import Person
from ownbench.web.guests import by_name
from ownbench.web.task_files import PICTURE, files_of, picture_of
from ownbench.web.visits import Section, Visit, as_json

section = Section("Arena", "/arena", "owner", "guest")
ratings_section = Section("Ratings", "/ratings", "owner")


class _Posted(Record, frozen=True):
    ticket: str
    choice: Choice


@section.route("GET", "/arena")
@by_name("Arena", "Read two anonymous answers to one task, and say which is better.")
async def booth(visit: Visit, voter: Person) -> web.Response:
    match, votes = await asyncio.to_thread(voting.booth, visit.suite, voter)
    files = await files_of(visit, match.left.task, f"/arena/{match.ticket}") if match else None
    return await visit.page("arena.html", person=voter, match=match, votes=votes, files=files)


@section.route("POST", "/arena/vote")
async def vote(visit: Visit) -> web.Response:
    posted = await visit.posted(_Posted)
    return as_json({"counted": await asyncio.to_thread(voting.vote, posted.ticket, posted.choice)})


@section.route("GET", "/arena/{ticket}" + PICTURE)
async def picture(visit: Visit) -> web.Response:
    task = await asyncio.to_thread(voting.task_on_ballot, visit.request.match_info["ticket"])
    return await picture_of(visit, task)


@ratings_section.route("GET", "/ratings")
async def ratings(visit: Visit) -> web.Response:
    arena = await asyncio.to_thread(voting.arena, visit.suite)
    return await visit.page("ratings.html", arena=arena, page=arena.page())
