"""The name that a voter or a player goes by."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from ownbench.errors import InputError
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
