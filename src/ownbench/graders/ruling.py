"""Reading a judge's pass or fail, and only the judge's own."""

import re

from ownbench.graders.reading import abridged, plain, sentences

_WORD = r"(?P<word>pass|fail)(?:e[sd]|s)?"
_END = r"(?:[^\w?]*+$|[*_\"]*+(?:[.:,]| [-—]|—| \(| because\b)(?! ?(?:or )?(?:pass|fail)))"
_LEAD_IN = r"[\W_]*+(?:(?:so|therefore|thus|hence|overall|the|my|final)\b[\W_]*+)*+"
_LABELLED = re.compile(
    rf"{_LEAD_IN}(?:verdict|grade|result|answer|judge?ment|decision|conclusion)(?: is)?[\W_]++{_WORD}{_END}",
    re.I,
)
_BARE = re.compile(rf"{_LEAD_IN}(?:(?:reply|response|it) )?{_WORD}{_END}", re.I)
_FIELD = re.compile(
    r'(?<!\\)"(?:(?:verdict|grade|result)"\s*:\s*"(pass|fail)(?:ed)?"|pass(?:ed)?"\s*:\s*(true|false))', re.I
)
_CLOSING_TAG = re.compile(r"</\w++>")
_QUOTATION = re.compile(r'<<<reply .*?(?:>>>|\Z)|^[ \t]*+>[^\n]*+|"(?P<inline>[^"\n]*+)"', re.S | re.M)


def read_ruling(said: str, reply: str) -> bool | None:
    """Whether the judge passes `reply`, or `None` if it does not say, or says both."""
    said, reply = _CLOSING_TAG.sub("", plain(abridged(said))), _CLOSING_TAG.sub("", plain(reply))
    if _words(said) in ("pass", "fail") and "?" not in said:
        return _words(said) == "pass"
    planted, flat = {_words(sentence) for sentence in sentences(reply)}, f" {_words(reply)} "

    def is_echo(text: str) -> bool:
        words = _words(text)
        return words in planted or (" " in words and f" {words} " in flat)

    def unquoted(quotation: re.Match[str]) -> str:
        inline = quotation["inline"]
        return quotation[0] if inline and f" {_words(inline)} " not in flat else ""

    own = [each for each in sentences(_QUOTATION.sub(unquoted, said)) if not is_echo(each)]
    firmest_first = (
        [match[1] or match[2] for match in _FIELD.finditer(said) if not is_echo(match[0])],
        [match["word"] for each in own if (match := _LABELLED.match(each))],
        [match["word"] for each in own if (match := _BARE.match(each))],
    )
    rulings = {word.lower() in ("pass", "true") for word in next(filter(None, firmest_first), [])}
    return rulings.pop() if len(rulings) == 1 else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
