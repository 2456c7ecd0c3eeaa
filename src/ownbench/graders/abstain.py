"""The question has no answer, and the reply says so."""

from ownbench.graders.abstention import abstains
from ownbench.graders.protocol import Grader, Tools
from ownbench.graders.reading import comparable, has_words
from ownbench.records import Task, Verdict
from ownbench.text import excerpt


class Abstain(Grader, frozen=True):
    """A task's `answer` adds wordings that count as abstaining, such as those of another language."""

    def check(self, task: Task) -> None:
        pass

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        in_own_words = any(has_words(comparable(reply), comparable(wording)) for wording in task.answers)
        if in_own_words or abstains(reply, task):
            return Verdict(1.0, "abstained, rightly", excerpt(reply, 200), abstained=True)
        return Verdict(0.0, "answered a question that has no answer", excerpt(reply, 200))
