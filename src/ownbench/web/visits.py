"""One request, from someone whose token has been checked."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
from aiohttp import web

from ownbench.errors import InputError
from ownbench.pages import render
from ownbench.review.passes import Role, Visitor

T = TypeVar("T")
Handler = Callable[["Visit"], Awaitable[web.StreamResponse]]


class Section:
    """Pages that the same people may open. Their paths follow the token."""

    def __init__(self, label: str, home: str, *roles: Role) -> None:
        self.label = label
        self.home = home
        self.roles = roles
        self.routes: list[tuple[str, str, Handler]] = []

    def route(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.routes.append((method, path, handler))
            return handler

        return add


class MenuEntry(NamedTuple):
    label: str
    link: str
    is_current: bool


class Visit(NamedTuple):
    request: web.Request
    visitor: Visitor
    root: str
    """What every link starts with."""
    menu: Sequence[MenuEntry]
    suite: str | None
    """The one that the server was started on."""

    async def page(self, template: str, *, status: int = 200, **values: Any) -> web.Response:
        html = await asyncio.to_thread(render, template, root=self.root, menu=self.menu, **values)
        return web.Response(text=html, status=status, content_type="text/html")

    async def posted(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(await self.request.read(), type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"this is not what the page sends ({error}). Reload it.") from None


def as_json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
