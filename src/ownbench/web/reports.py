"""The report, which follows a run as it goes."""

import asyncio
from typing import NamedTuple

from aiohttp import web

from ownbench.api import watching
from ownbench.pages import render
from ownbench.records import digest
from ownbench.web.latest import LATEST
from ownbench.web.visits import Section, Visit, as_json

section = Section("Report", "/report", "owner")


class _Edition(NamedTuple):
    version: str
    html: bytes


@section.route("GET", "/report")
async def report(visit: Visit) -> web.Response:
    if (edition := await _edition(visit)) is None:
        return await visit.page("welcome.html", suite=visit.suite)
    return web.Response(body=edition.html, content_type="text/html", charset="utf-8")


@section.route("GET", "/report/state")
async def state(visit: Visit) -> web.Response:
    """An open page asks for this, so nothing is built while nobody is looking."""
    edition = await _edition(visit)
    return as_json({"version": edition and edition.version})


async def _edition(visit: Visit) -> _Edition | None:
    pulse = await asyncio.to_thread(watching.pulse, visit.suite)
    if pulse.suite is None:
        return None
    version = digest((pulse.suite, pulse.stamp, pulse.edited, [run.id for run in pulse.going]))

    def build() -> _Edition:
        going, found = watching.headway(pulse.going), watching.live_overview(pulse)
        values = {"root": visit.root, "menu": visit.menu, "edition": version}
        return _Edition(version, render("live_report.html", overview=found, going=going, **values).encode())

    key = "report", pulse.suite, visit.root
    return (await visit.request.app[LATEST].get(key, version, build, may_lag=pulse.is_busy)).value
