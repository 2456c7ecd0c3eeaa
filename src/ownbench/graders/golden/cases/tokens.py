"""Tests and assertions as tokens, without comments, spacing, or a formatter's choice of quotes and commas."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Tokens = tuple[str, ...]

BARE_RETURN = "return;"
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")

_DOUBLE, _SINGLE = r'"(?:\\.|[^"\\\n])*+"', r"'(?:\\.|[^'\\\n])*+'"
_STRINGS = {
    "py": rf"{_DOUBLE}|{_SINGLE}",
    "js": rf"{_DOUBLE}|{_SINGLE}|`(?:\\.|[^`\\])*+`|(?<=[(,=:])\s*/(?![/*])(?:\\.|\[[^\]\n]*+\]|[^/\\\n])++/",
    "go": rf"{_DOUBLE}|{_SINGLE}|`[^`]*+`",
    "rs": r"""r(?P<hashes>\#+)".*?"(?P=hashes)|"(?:\\.|[^"\\])*+"|'(?:\\.[^']{0,8}|[^'\\])'""",
}
_REST = (
    r"(?P<bare>return(?: Ok\(\(\)\))?(?=[ \t\r]*(?:[;\n}]|//)))"
    r"|(?P<number>(?:(?<![\w)\]])-)?\d[\d_]*+(?:\.\d+)?(?!\w))|[\w$]++|[=!]==?|&&|\|\||\S"
)
_CONSTANTS = {"True", "False", "None", "true", "false", "null", "undefined", "nil"}
_MATCHER = re.compile(
    r"assert\w*|expect|require|to(?:[A-Z]\w*)?|(?:deep|strict|deepStrict)?[eE]qual|eq|ok|is|be|self"
)
_WRAPPERS = {"not", "is", "in", "approx", "Decimal", "Some", "Ok"}

_MERE_PRESENCE = (
    r"assert (.+ \))(?: is not None| != None)?",
    r"self \. assert(?:True|IsNotNone) \( (.+ \))(?: is not None)? \)",
    r"assert(?: \. ok)? \( (.+ \))(?: !==? (?:null|undefined))? \)",
    r"expect \( (.+ \)) \) \. (?:toBeTruthy|toBeDefined|not \. toBe(?:Null|Undefined)) \( \)",
)
_EXACT = (
    r"assert {0} == {1}",
    r"(?:self \. assert|assert \. )(?:strict|deep|deepStrict|List|Dict)?[eE]qual \( {0} , {1} \)",
    r"expect \( {0} \) \. to(?:Be|Equal|StrictEqual) \( {1} \)",
)


class Case(NamedTuple):
    name: str
    body: Tokens
    assertions: tuple[Tokens, ...]
    """Those that are reached, and can fail."""
    skipped: bool


class Source(NamedTuple):
    cases: tuple[Case, ...] = ()
    tokens: Tokens = ()
    shared: tuple[Tokens, ...] = ()
    """Assertions in functions that are not tests themselves."""


def tokenized(text: str, language: str) -> Tokens:
    comment = r"\#[^\n]*+" if language == "py" else r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
    found: list[str] = []
    for token in re.finditer(rf"(?P<comment>{comment})|(?P<string>{_STRINGS[language]})|{_REST}", text, re.S):
        if token[0] in CLOSERS and found[-1:] == [","]:
            found.pop()
        if token["string"]:
            found.append('"' + re.sub(r"\\(?=['\"])", "", token[0].strip()[1:-1]))
        elif token["number"]:
            number = token[0].replace("_", "")
            found.append(number.rstrip("0").rstrip(".") if "." in number else number)
        elif not token["comment"] and token[0] != ";":
            found.append(BARE_RETURN if token["bare"] else token[0])
    return tuple(found)


def is_literal(token: str) -> bool:
    return token[0] == '"' or token.lstrip("-")[:1].isdigit() or token in _CONSTANTS


def shape(assertion: Tokens) -> Tokens:
    """Without the expected values. What is passed to the code under test stays."""
    kept: list[str] = []
    is_input = [False]
    for before, token in zip(("", *_without_matchers(assertion)), assertion, strict=False):
        if token in OPENERS:
            is_call = before in CLOSERS or before.isidentifier()
            is_input.append(is_input[-1] or (is_call and token != "{"))
        elif token in CLOSERS and len(is_input) > 1:
            is_input.pop()
        kept.append("…" if is_literal(token) and not is_input[-1] else token)
    return tuple(kept)


def weakens(old: Tokens, new: Tokens) -> bool:
    """Whether `old` compares a call's result exactly, and `new` only checks that there is one."""
    weak = (re.fullmatch(form, " ".join(new)) for form in _MERE_PRESENCE)
    value = r"(?!(?:True|true)(?: |$)).+"  # comparing with true was a check of truth already
    return any(
        re.fullmatch(form.format(*sides), " ".join(old))
        for call in (re.escape(found[1]) for found in weak if found)
        for sides in ((call, value), (value, call))
        for form in _EXACT
    )


def can_fail(assertion: Tokens) -> bool:
    said = [token for token in _without_matchers(assertion) if token.isidentifier() or is_literal(token)]
    half = len(said) // 2
    is_mirrored = said[:half] == said[half:] and not {"!=", "!==", "not"} & set(assertion)
    is_excused = re.search(
        r" (?:or (?:True|1)|\|\| true|&& false)(?: \))?$|^\w+ (?:True or|false &&) ", " ".join(assertion)
    )
    return not (all(map(is_literal, said)) or is_mirrored or is_excused)


def _without_matchers(assertion: Tokens) -> Iterator[str]:
    """With a blank for each word that belongs to the test framework rather than to what is tested."""
    depth = 0
    for before, token in zip((".", *assertion), assertion, strict=False):
        depth += (token in OPENERS) - (token in CLOSERS)
        yield (
            " "
            if token in _WRAPPERS or (not depth and before == "." and _MATCHER.fullmatch(token))
            else token
        )


def arguments_that_count(name: str) -> int:
    """Those that follow are the message."""
    return 1 if re.fullmatch(r"assert|ok|(?:assert)?(?:True|False|IsNone|IsNotNone|NoError|Nil)", name) else 2


def closing(tokens: Sequence[str], start: int) -> int:
    """Where the bracket at `start` closes."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if depth <= 0:
            return at
    return len(tokens)
