"""The whole reply, or its last stated answer, is the key."""

from itertools import islice

from ownbench.graders.protocol import Grader, Tools, expected, failed, passed
from ownbench.graders.reading import abridged, comparable, plain, stated_answers, undecorated
from ownbench.records import Task, Verdict
from ownbench.text import excerpt


class Exact(Grader, frozen=True):
    case_sensitive: bool = False

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        candidates = [reply, *islice(stated_answers(plain(abridged(reply))), 1)]
        keys = {self._normal(answer) for answer in task.answers}
        for candidate in candidates:
            if self._normal(candidate) in keys:
                return passed("equals the key", excerpt(candidate, 200))
        return failed(f"is not {expected(task)}", excerpt(candidates[-1], 200), task, reply)

    def _normal(self, text: str) -> str:
        flat = comparable(text, case_sensitive=self.case_sensitive)
        return undecorated(flat) or flat
