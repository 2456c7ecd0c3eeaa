"""The key stands in the reply, as whole words."""

from ownbench.graders.protocol import Grader, Tools, expected, failed, passed
from ownbench.graders.reading import comparable, has_words
from ownbench.records import Task, Verdict
from ownbench.text import excerpt


class Contains(Grader, frozen=True):
    all: bool = False
    """Every listed answer must be there, rather than any one."""
    case_sensitive: bool = False

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        text = comparable(reply, case_sensitive=self.case_sensitive)
        found = [answer for answer in task.answers if self._is_in(text, answer)]
        absent = [answer for answer in task.answers if answer not in found]
        if self.all and absent:
            return failed(f'does not contain "{excerpt(absent[0], 60)}"', excerpt(reply, 200), reply)
        if found:
            return passed(f'contains "{excerpt(found[0], 60)}"', ", ".join(found))
        return failed(f"does not contain {expected(task)}", excerpt(reply, 200), reply)

    def _is_in(self, text: str, answer: str) -> bool:
        key = comparable(answer, case_sensitive=self.case_sensitive)
        key = key.removesuffix(".") or key
        return has_words(text, key) or has_words(text.replace("*", "").replace("`", ""), key)
