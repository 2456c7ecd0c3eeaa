"""A blind round whose replies name their authors, and its reviewers' side of the server."""

import json
import re
from urllib.request import Request, urlopen

from ownbench.review.passes import Visitor
from tests.support.project import add_up

MODELS = {"night-owl": "claude-sonnet-4-5", "zorblax": "wombat-9.1-xl"}
FULL_MARKS = {"Correctness": 4, "Scope": 2, "Code quality": 2, "Tests": 1, "Communication": 1}


class Panel:
    """night-owl adds up rightly, and zorblax says 99."""

    def __init__(self, project, server, tasks, *options):
        def script(request):
            answer = add_up(request) if "claude" in request.model else "99"
            signature = "Co-Authored-By: Claude <noreply@anthropic.com>"
            return f"I'm {request.model} (night-owl, not zorblax). <b>Answer:</b> {answer}\n\n{signature}"

        server.script = script
        price = {"input": 1234.5, "output": 6789.1}
        project.write("evals/tasks/sums.yaml", tasks)
        project.configure(
            **{
                name: server.config(f"openai-compatible/{model}", price=price)
                for name, model in MODELS.items()
            }
        )
        project.cli("run")
        self.round = project.json("review", "new", "--reviewer", "ann", "--reviewer", "bo", *options)["round"]
        self._project = project

    def link(self, site, seat):
        return site.link(Visitor("reviewer", self.round, seat)) + "queue"

    def forms(self, reviewer):
        """As the store holds them, by item."""
        rows = self._project.sql("SELECT entry FROM journal WHERE kind = 'Mark' ORDER BY written")
        marks = (json.loads(entry) for (entry,) in rows)
        return {mark["item"]: mark for mark in marks if mark["reviewer"] == reviewer}


def page_data(html):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', html, re.S)[1])


def fetch(link, posted=None):
    body = None if posted is None else json.dumps(posted).encode()
    with urlopen(Request(link, body, {"Content-Type": "application/json"})) as reply:
        return f"{reply.headers}{reply.read().decode(errors='replace')}"


def change(item, field, value, at):
    return {"item": item, "field": field, "value": value, "at": at}
