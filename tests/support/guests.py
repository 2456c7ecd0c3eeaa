"""A voter or a player without a browser."""

import html
import json
import re
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from tests.support.browser import GUEST


class Guest:
    def __init__(self, site, name):
        self.link = site.link(GUEST)
        self.name = name

    def page(self, path):
        with urlopen(f"{self.link}{path}?{urlencode({'name': self.name})}") as reply:
            return html.unescape(reply.read().decode())

    def post(self, path, body):
        """The reply, which for a refusal has "error"."""
        request = Request(self.link + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        try:
            with urlopen(request) as reply:
                return json.load(reply)
        except HTTPError as refusal:
            with refusal:
                return json.load(refusal)

    def pair(self):
        """The ticket and the text of each answer, or `None` if no pair is left."""
        page = self.page("arena")
        if ticket := re.search(r'data-ticket="(\w+)"', page):
            answers = re.findall(r"Answer [AB]</h2>(.*?)</section>", page, re.S)
            return ticket[1], *(re.sub(r"<.*?>", "", each).strip() for each in answers)
        return None

    def vote(self, ticket, choice):
        return self.post("arena/vote", {"ticket": ticket, "choice": choice})

    def vote_on_all(self, choose):
        """`choose` is given the two texts. They are returned, in the order that they came."""
        seen = []
        while pair := self.pair():
            self.vote(pair[0], choose(*pair[1:]))
            seen.append(pair[1:])
        return seen

    def tasks(self):
        """The path of each."""
        return re.findall(r'<td><a href="/[^/]+/(play/[^?]+)', self.page("play"))

    def hand_in(self, path, **sheet):
        return self.post(path, {"name": self.name, "sheet": sheet})
