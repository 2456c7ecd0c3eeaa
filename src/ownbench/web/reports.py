"""The report."""

import asyncio

from aiohttp import web

from ownbench import api
from ownbench.web.visits import Section, Visit

section = Section("Report", "/report", "owner")


@section.route("GET", "/report")
async def report(visit: Visit) -> web.Response:
    found = await asyncio.to_thread(api.report, visit.suite)
    return await visit.page("document.html", page=found.page())
