"""The reply's final number equals the key."""

from fractions import Fraction
from functools import lru_cache

from ownbench.errors import InputError
from ownbench.graders.final_number import final_number
from ownbench.graders.numerals import Numeral, is_number, numerals, without_latex
from ownbench.graders.protocol import Grader, Tools, failed, passed
from ownbench.graders.reading import plain
from ownbench.records import Amount, Task, Verdict
from ownbench.text import excerpt


class Number(Grader, frozen=True):
    tolerance: Amount = 0.0
    relative: Amount = 0.0
    """A tolerance as a share of the key."""

    def check(self, task: Task) -> None:
        super().check(task)
        for answer in task.answers:
            if not (answer.isascii() and answer.isdigit() and len(answer) < 20) and _key(answer) is None:
                raise InputError(
                    f'the answer "{excerpt(answer)}" is not one number. Mend it, or name another grader.'
                )

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        if reply.isdigit() and reply in task.answers:
            return passed(f"{reply} matches {reply}", reply)
        found = final_number(reply, task)
        if found is None:
            return failed("the reply settles on no number", None, task, reply)
        shown = excerpt(found.text)
        for key in filter(None, map(_key, task.answers)):
            if any(self._close(given, key.face) for given in _meanings(found, key, task.prompt)):
                return passed(f"{shown} matches {key.text}", shown)
        return failed(f"{shown} is not {' or '.join(map(_key_text, task.answers))}", shown, task, reply)

    def _close(self, given: Fraction | None, key: Fraction | None) -> bool:
        if given is None or key is None:
            return False
        if not self.tolerance and not self.relative:
            return given == key
        return abs(given - key) <= max(Fraction(str(self.tolerance)), Fraction(str(self.relative)) * abs(key))


def is_numeric_key(answer: str) -> bool:
    return is_number(_key_text(answer))


def _key_text(answer: str) -> str:
    """The key itself, where a worked solution ends in "#### N"."""
    return plain(answer.rpartition("####")[2].strip())


@lru_cache(maxsize=1024)
def _key(answer: str) -> Numeral | None:
    found = numerals(without_latex(_key_text(answer)))
    return found[0] if len(found) == 1 and found[0].face is not None else None


def _meanings(found: Numeral, key: Numeral, prompt: str) -> list[Fraction | None]:
    """In the key's unit. One side may leave out "%", or "million" if the question speaks of millions."""
    unit = "" if found.unit and key.unit else found.unit or key.unit
    understood = unit == "%" or (unit and unit in prompt.lower())
    return [found.in_unit(key.unit), found.face if understood else None]
