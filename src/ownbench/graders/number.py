"""The reply's final number equals the key."""

import re
from fractions import Fraction
from functools import lru_cache

from ownbench.errors import InputError
from ownbench.graders.numerals import Numeral, is_number, numerals, spelled_numerals, without_latex
from ownbench.graders.protocol import Grader, Tools, failed, passed
from ownbench.graders.reading import abstains, plain, stated_answers
from ownbench.records import Amount, Task, Verdict
from ownbench.text import excerpt

_LEAD_IN = re.compile(
    r"[\W_]*(?:(?:about|approximately|around|roughly|exactly|just|therefore)\b[\W_]*)?", re.I
)
_ALTERNATIVE = re.compile(r"[\s*,]*(?:or|to)(?: maybe)?[\s*]*", re.I)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\b(?:because|since|which)\b")
_ASIDE = re.compile(r"(?<![\\\w])\([^()\n]*\)")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")


class Number(Grader, frozen=True):
    tolerance: Amount = 0.0
    relative: Amount = 0.0
    """A tolerance as a share of the key."""

    def check(self, task: Task) -> None:
        super().check(task)
        for answer in task.answers:
            if not _key_values(answer):
                raise InputError(
                    f'the answer "{excerpt(answer)}" is not one number. Mend it, or name another grader.'
                )

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        found = final_number(reply)
        if found is None:
            return failed("the reply settles on no number", None, reply)
        for answer in task.answers:
            if any(self._close(given, key) for given in found.values for key in _key_values(answer)):
                return passed(f"{found.text} matches {key_text(answer)}", found.text)
        return failed(f"{found.text} is not {' or '.join(map(key_text, task.answers))}", found.text, reply)

    def _close(self, given: Fraction, key: Fraction) -> bool:
        if not self.tolerance and not self.relative:
            return given == key
        return abs(given - key) <= max(Fraction(str(self.tolerance)), Fraction(str(self.relative)) * abs(key))


def key_text(answer: str) -> str:
    """The key itself, where a worked solution ends in "#### N"."""
    return plain(answer.rpartition("####")[2].strip())


def is_numeric_key(answer: str) -> bool:
    return is_number(key_text(answer))


@lru_cache(maxsize=1024)
def _key_values(answer: str) -> tuple[Fraction, ...]:
    found = numerals(without_latex(key_text(answer)))
    return found[0].values if len(found) == 1 else ()


def final_number(reply: str) -> Numeral | None:
    """The last stated answer, or else the number that the reply ends on."""
    text = without_latex(plain(reply))
    for stated in stated_answers(text):
        if stated.lower().startswith("not ") and not abstains(stated):
            continue
        clause = _SENTENCE_END.split(stated)[0]
        if found := numerals(clause) or spelled_numerals(clause):
            return _stated_number(clause, found)
        if abstains(stated):
            return None
    return _closing_number(text)


def _stated_number(clause: str, found: list[Numeral]) -> Numeral | None:
    if "=" in clause or not _LEAD_IN.fullmatch(clause[: found[0].start]):
        return _closing_number(clause)
    return None if _is_hedged(clause, found[:2]) else found[0]


def _closing_number(text: str) -> Numeral | None:
    """On the last line that has a number: the one in bold, or else the last one outside brackets."""
    for line in reversed(text.splitlines()):
        bold = " ; ".join(_BOLD.findall(line)) if "**" in line and ":**" not in line else ""
        for part in (bold, _ASIDE.sub("", line), line):
            if part and (found := numerals(part)):
                return None if _is_hedged(part, found[-2:], "or") else found[-1]
    spelled = spelled_numerals(text)
    return spelled[-1] if spelled and not abstains(text) else None


def _is_hedged(text: str, pair: list[Numeral], word: str = "") -> bool:
    """ "5 or 7" is not an answer, though "1/2 or 0.5" is."""
    if len(pair) < 2 or set(pair[0].values) & set(pair[1].values):
        return False
    between = text[pair[0].end : pair[1].start]
    return word in between and bool(_ALTERNATIVE.fullmatch(between))
