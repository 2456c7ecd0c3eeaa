"""Reading which of its numbers a reply gives as the answer."""

import re
from collections.abc import Callable
from itertools import filterfalse

from ownbench.graders.abstention import abstains_at_once, declines
from ownbench.graders.numerals import Numeral, is_number, numerals, spelled_numerals, without_latex
from ownbench.graders.reading import abridged, drafts, follows, is_denied, plain, sentences, stated_answers
from ownbench.records import Task

_LEAD_IN = re.compile(r"[\W_]*+(?:(?:about|approximately|around|roughly|exactly|just)\b[\W_]*+)?", re.I)
_ONLY_A_UNIT = re.compile(r"(?: ?[^\W\d]++){0,2}[^\w:]*+")
_LIST_LABEL = re.compile(r"^[ #*]*+(?:\d\d?[.)] (?=.*\n)|step \d++)|(?<=\n)\d\d?[.)] ", re.I | re.M)
_AFTERWORD = re.compile(
    r"(?:^|(?<=[.!] ))[ #*_(]*+(?:note\b|explanation|reasoning|(?:double[- ])?check\b|verif|why\b|breakdown"
    r"|(?:to|let's|let me|we can) (?:double[- ])?(?:check|verify)|here(?:'s| is) (?:why|how|the)|let me know"
    r"|confidence\b|this is because|that's because|if you(?:'d| want| would like| meant| have any))",
    re.I | re.M,
)
_CONCLUSION = re.compile(r"\W*+(?:so|therefore|thus|hence|in total|altogether)\b", re.I)
_DISOWNED = re.compile(
    r"(?!.*\bbut\b).*\b(?:tempt(?:ing|ed)|many people (?:say|think|answer)|common mistake"
    r"|(?:wrong|incorrect|intuitive|classic|original) (?:answer|riddle|puzzle))",
    re.I,
)
_REASON = re.compile(r"\b(?:because|since|which(?! is \W*\d)|assuming|given that|i\.e)\b|, (?:as|if)\b")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_ASIDE = re.compile(
    r"(?<![\\\w])\([^()\n]*+\)|(?<=[\w.] |[a-z.]{2})\[\d++\]"
    rf"|(?:\b\d\d? {_MONTH}|\b{_MONTH} \d\d?,) \d{{4}}\b"
)
_WORKING = re.compile(r"(?:first|let's|let us|step)\b|1[.)] [^\d]*+\d", re.I)
_BOLD = re.compile(r"\*\*([^*\n]++)\*\*(?!:)(?<!:\*\*)")
_BOUND = re.compile(r"\b(?:more|less|fewer|greater) than \W*\Z|[<≤≥] \Z|\w > \Z", re.I)
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|for|after|over|per|at|from|on|with|among|across|of the|out of|all|to (?!be)[a-z]+)(?: the)? \Z",
    re.I,
)
_ALTERNATIVE = re.compile(
    r"(?: [a-z]+)?[\s*,]*+or(?: maybe| possibly| perhaps| it \w+ be)?[\s*]*+|-| to | [-+×*/] "
)
_BETWEEN = re.compile(r"\bbetween \Z", re.I)
_FROM = re.compile(r"\bfrom \Z", re.I)


def final_number(reply: str, task: Task) -> Numeral | None:
    """The last stated answer, or else the number that the reply opens or closes with. `None` for a hedge."""
    if is_number(reply):
        return numerals(reply)[0]
    for draft in drafts(without_latex(plain(abridged(reply)))):
        for stated in filterfalse(_WORKING.match, stated_answers(draft)):
            clause = _REASON.split("".join(sentences(stated)[:1]))[0]
            if declines(clause):
                return None
            if found := _asserted(clause, numerals(clause) or spelled_numerals(clause)):
                if "=" in clause or not _LEAD_IN.fullmatch(clause, 0, found[0].start):
                    return _in_sentence(clause, task.prompt)
                return None if _is_hedged(clause, found[:2]) else found[0]
        if abstains_at_once(draft, task):
            return None
        if sentence := _answering_sentence(draft):
            return _in_sentence(sentence, task.prompt)
    return None


def _answering_sentence(text: str) -> str | None:
    """The last one with a number, short of any check or note, unless the reply leads with its answer."""
    sections = [sentences(section) for section in _AFTERWORD.split(_LIST_LABEL.sub("", text))]
    for read in (numerals, spelled_numerals):
        found = [last for section in sections if (last := _last_with_a_number(section, read))]
        if not found:
            continue
        if _CONCLUSION.match(found[-1]):
            return found[-1]
        first = "".join(sections[0][:1])
        return first if first != found[0] and _is_emphatic(first) and not _is_emphatic(found[0]) else found[0]
    return None


def _last_with_a_number(parts: list[str], read: Callable[[str], list[Numeral]]) -> str | None:
    return next(
        (each for each in reversed(parts) if _asserted(each, read(each)) and not _DISOWNED.match(each)), None
    )


def _is_emphatic(sentence: str) -> bool:
    """Whether it is a number on its own, or has one in bold."""
    found = numerals(sentence)
    opens = found and _LEAD_IN.fullmatch(sentence, 0, found[0].start)
    alone = opens and _ONLY_A_UNIT.fullmatch(sentence, found[0].end)
    return bool(alone) or any(map(numerals, _BOLD.findall(sentence)))


def _in_sentence(sentence: str, prompt: str) -> Numeral | None:
    bold = " ; ".join(_BOLD.findall(sentence))
    main = _REASON.split(_ASIDE.sub("", sentence))[0]
    if _is_hedged(main, numerals(main)[-2:]) and "=" not in main:
        return None
    for part in (bold, main, sentence):
        part = part.replace("≈", "=").rpartition("=")[2]
        if found := _asserted(part, numerals(part) or spelled_numerals(part)):
            if len(found) == 1:
                return found[0]
            return None if _is_hedged(part, found[-2:]) else _likeliest(part, found, prompt)
    return None


def _likeliest(text: str, found: list[Numeral], prompt: str) -> Numeral:
    """The last, though a number that the question gave, or the 3 of "in 3 days", gives way to others."""
    given = {each.face for each in numerals(abridged(prompt))}
    return max(
        found,
        key=lambda each: (each.face not in given, not follows(_CIRCUMSTANCE, text, each.start), each.start),
    )


def _asserted(text: str, found: list[Numeral]) -> list[Numeral]:
    return [each for each in found if not (is_denied(text, each.start) or follows(_BOUND, text, each.start))]


def _is_hedged(text: str, pair: list[Numeral]) -> bool:
    """ "5 or 7", "between 5 and 7" and "5 + 7" are not answers, unlike "1/2 or 0.5" and "from 5 to 7"."""
    if len(pair) < 2 or pair[0].in_unit("") == pair[1].in_unit("") or follows(_FROM, text, pair[0].start):
        return False
    return follows(_BETWEEN, text, pair[0].start) or bool(
        _ALTERNATIVE.fullmatch(text, pair[0].end, pair[1].start)
    )
