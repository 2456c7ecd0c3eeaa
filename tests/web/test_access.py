import re
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from ownbench.review.passes import Visitor
from ownbench.web.app import SECTIONS
from tests.support.browser import GUEST, OWNER, serving
from tests.support.project import sums

REVIEWER = Visitor("reviewer", "0123", 0)
ROUTES = [
    (section, method, re.sub(r"\{([^{}]|\{[^{}]*\})*\}", "1", path).lstrip("/"))
    for section in SECTIONS
    for method, path, _ in section.routes
]


def status(link, method="GET", **headers):
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    try:
        with urlopen(Request(link, None if method == "GET" else b"{}", headers, method=method)) as reply:
            return reply.status
    except HTTPError as refusal:
        with refusal:
            return refusal.code


def test_every_request_needs_a_token_that_this_store_signed(site):
    base, token, _ = site.link(GUEST).rsplit("/", 2)
    forged = [token.replace("guest", "owner"), token[:-1], "owner", "owner-%C3%A9", ""]
    for start in forged:
        for _, method, path in [*ROUTES, (None, "GET", "")]:
            assert status(f"{base}/{start}/{path}", method) == 403


@pytest.mark.parametrize("visitor", [GUEST, REVIEWER])
def test_a_link_opens_only_its_own_sections(site, visitor):
    closed = [(method, path) for section, method, path in ROUTES if visitor.role not in section.roles]
    assert ("GET", "report") in closed
    assert {status(site.link(visitor) + path, method) for method, path in closed} == {403}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
        {"Content_Type": "text/plain"},
    ],
)
def test_other_sites_cannot_post_even_with_a_token(site, headers):
    assert status(site.link(OWNER) + "nowhere", "POST") == 404
    assert status(site.link(OWNER) + "nowhere", "POST", **headers) == 403


def test_links_outlive_a_restart(project):
    project.write("evals/tasks/sums.yaml", sums(1))
    project.cli("run", "-c", "reference")
    with serving() as first:
        link = first.link(OWNER)
    with serving(port=first.port):
        assert status(link) == 200


def test_names_are_shown_as_text(project, server, site, browser):
    name = "<img src=x onerror=alert(1)>"
    project.write("evals/tasks/sums.yaml", sums(2, category=name))
    project.configure(a=server.config())
    project.cli("run")
    tab = browser.open(site.link(OWNER))
    assert name in tab.content().replace("&lt;", "<").replace("&gt;", ">")
    assert tab.locator("img[src=x]").count() == 0
