"""A regular expression is found in the reply."""

from typing import ClassVar

import regex

from ownbench.errors import InputError
from ownbench.graders.protocol import Grader, Tools, expected, failed, passed
from ownbench.graders.reading import comparable
from ownbench.records import Task, Verdict
from ownbench.text import excerpt

_SECONDS = 2.0


class Regex(Grader, frozen=True):
    """The answer is the pattern. With `pattern` as well, what that captures must equal the answer."""

    shorthand: ClassVar[str | None] = "pattern"

    pattern: str | None = None
    ignore_case: bool = False

    def check(self, task: Task) -> None:
        if self.pattern is None:
            super().check(task)
        for pattern in self._patterns(task):
            try:
                regex.compile(pattern)
            except regex.error as error:
                raise InputError(
                    f'"{excerpt(pattern)}" is not a regular expression: {error}. Mend it.'
                ) from None

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        flags = regex.IGNORECASE if self.ignore_case else 0
        for pattern in self._patterns(task):
            try:
                matches = list(regex.finditer(pattern, reply, flags, timeout=_SECONDS))
            except TimeoutError:
                return Verdict(None, f"the pattern ran for over {_SECONDS:g} s. Make it simpler.")
            if matches:
                last = matches[-1]
                return self._verdict(task, last[1] or "" if last.re.groups else last[0], reply)
        return failed(f"does not match {' or '.join(self._patterns(task))}", None, reply)

    def _verdict(self, task: Task, captured: str, reply: str) -> Verdict:
        if self.pattern and task.answers and comparable(captured) not in map(comparable, task.answers):
            return failed(f"is not {expected(task)}", excerpt(captured, 200), reply)
        return passed("matches the pattern", excerpt(captured, 200))

    def _patterns(self, task: Task) -> tuple[str, ...]:
        return (self.pattern,) if self.pattern else task.answers
