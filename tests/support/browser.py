"""The real server on a thread, and tabs of a real Chromium."""

import asyncio
import contextlib
import os
import shutil
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from ownbench.review.passes import Visitor
from ownbench.web.server import listening

OWNER, GUEST = Visitor("owner"), Visitor("guest")
_QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextlib.contextmanager
def serving(suite=None, port=0):
    """Gives an `Address`, whose `link(visitor)` ends in a slash."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = listening(suite, "127.0.0.1", port)
    try:
        address = asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
        try:
            yield address
        finally:
            asyncio.run_coroutine_threadsafe(server.__aexit__(None, None, None), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextlib.contextmanager
def chromium():
    """In CI its absence is a failure, so that the pages are never quietly untested."""
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_QUIET) as app,
    ):
        yield Browser(app)


class Browser:
    def __init__(self, app):
        self.complaints = []
        """Errors in any tab's console, and requests to anywhere else."""
        self._app = app

    def open(self, link, *, width=1280, dark=False):
        """A tab of a new person's browser."""
        person = self._app.new_context(
            viewport={"width": width, "height": 860}, color_scheme="dark" if dark else "light"
        )
        tab = person.new_page()
        tab.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        tab.on("pageerror", lambda error: self.complaints.append(str(error)))
        tab.on("request", lambda request: self._check(request.url, link))
        tab.goto(link)
        return tab

    def close_tabs(self):
        for person in self._app.contexts:
            person.close()

    def _check(self, url, link):
        if not url.startswith(("data:", "blob:")) and urlsplit(url)[:2] != urlsplit(link)[:2]:
            self.complaints.append(f"a request to {url}")
