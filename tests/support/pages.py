"""Reading served pages over plain HTTP."""

import html
import re
from urllib.error import HTTPError
from urllib.request import urlopen


def fetched(link):
    """The status and the body."""
    try:
        reply = urlopen(link)
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.read()


def markup(link, status=200):
    """What is inside <main>."""
    found, body = fetched(link)
    assert found == status, body
    return body.decode().partition("<main>")[2].partition("</main>")[0]


def words(link, status=200):
    """The page as it reads, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup(link, status))).split())


def addresses(link, pattern):
    """The links and pictures in a page whose address holds `pattern`."""
    origin = "/".join(link.split("/")[:3])
    found = map(html.unescape, re.findall(r'(?:href|src)="(/[^"]*)"', markup(link)))
    return [origin + each for each in found if re.search(pattern, each)]
