"""The reply picks the right letter."""

from string import ascii_uppercase

from ownbench.errors import InputError
from ownbench.graders.letters import letter_of, letters, picked_letters
from ownbench.graders.protocol import Grader, Tools, failed, passed
from ownbench.records import Task, Verdict
from ownbench.text import excerpt


class Choice(Grader, frozen=True):
    def check(self, task: Task) -> None:
        super().check(task)
        if len(task.choices) == 1 or len(task.choices) > len(ascii_uppercase):
            raise InputError('give from 2 to 26 choices: as a list, or in a table as "one | two | three".')
        for answer in task.answers:
            if letter_of(answer, task) is None:
                raise InputError(
                    f'the answer "{excerpt(answer)}" is none of the choices. '
                    f"Give a letter from A to {letters(task)[-1]}, or a choice's own words."
                )

    def inputs(self, task: Task) -> object:
        return task.answers, task.choices

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        keys = [letter_of(answer, task) or "" for answer in task.answers]
        picked = picked_letters(reply, task)
        if len(picked) != 1:
            return failed("the reply picks no single choice", ", ".join(sorted(picked)) or None, task, reply)
        (letter,) = picked
        if letter in keys:
            return passed(f"{letter} is the key", letter)
        return Verdict(0.0, f"{letter} is not {' or '.join(keys)}", letter)
