"""Moving between the suites of a store."""

import asyncio

from aiohttp import web

from ownbench.api import watching
from ownbench.web.visits import Section, Visit

section = Section("Suites", "/suites", "owner")


@section.route("GET", "/suites")
async def suites(visit: Visit) -> web.Response:
    if not (stored := await asyncio.to_thread(watching.stored_suites)):
        return await visit.page("welcome.html", suite=visit.suite)
    shown = (await asyncio.to_thread(watching.pulse, visit.suite)).suite
    return await visit.page("suites.html", suites=stored, shown=shown, root_for=visit.root_for)
