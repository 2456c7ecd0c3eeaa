"""Reading numbers as people and models write them."""

import re
from fractions import Fraction
from typing import NamedTuple

_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)"
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w)%])-)?[$€£¥₹]?(?<![\dA-Za-z^])(?<!\^\{)(?<!\d\.)"
    r"(?:(?P<whole>\d+) (?=\d+/\d))?"
    rf"(?P<digits>{_DIGITS})"
    r"(?:(?:[eE]| ?(?:[x×*]|\\times|\\cdot) ?10\^\{?)(?P<exponent>[-+]?\d{1,3})(?!\d)\}?)?"
    rf"(?:/(?P<divisor>{_DIGITS}))?"
    rf"(?: ?(?P<percent>%|percent\b)| (?P<scale>{'|'.join(_SCALES)})\b)?"
)
_LATEX_FRACTION = re.compile(r"(\d?)\\[dt]?frac(?:\{\s*(-?[\d.]+)\s*\}|(\d))(?:\{\s*([\d.]+)\s*\}|(\d))")
_THOUSANDS = re.compile(r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u00a0\u202f\u2009])(?=\d{3}\b)")
_VULGAR = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4"}
_KEY = re.compile(r"[-+]?(?!0\d)" + _DIGITS + r"(?:[eE][-+]?\d{1,3}|/[1-9]\d*)?")
_LONGEST = 100

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_ANY_WORD = "|".join([*_WORDS, *_SCALES])
_SPELLED = re.compile(rf"\b(?:{_ANY_WORD})\b(?:(?:[ -]|(?<=[dn]) and )(?:{_ANY_WORD})\b)*", re.I)


class Numeral(NamedTuple):
    text: str
    values: tuple[Fraction, ...]
    """ "50%" may mean 50 or 0.5, and "2 million" may mean 2 where the question asks for millions."""
    start: int
    end: int


def is_number(key: str) -> bool:
    """Whether an answer key is a number. One with a leading zero, such as 007, is text."""
    return len(key) <= _LONGEST and bool(_KEY.fullmatch(key))


def without_latex(text: str) -> str:
    if "\\" in text:
        text = _LATEX_FRACTION.sub(lambda m: f"{m[1] and m[1] + ' '}{m[2] or m[3]}/{m[4] or m[5]}", text)
        text = text.replace("\\$", "$").replace("\\%", "%")
    if not text.isascii():
        text = re.sub(r"(\d?)([½⅓⅔¼¾])", lambda m: f"{m[1] and m[1] + ' '}{_VULGAR[m[2]]}", text)
    return _THOUSANDS.sub(",", text)


def numerals(text: str) -> list[Numeral]:
    """The numbers written in digits, in order. `text` has been through `without_latex`."""
    matches = (match for match in _NUMBER.finditer(text) if len(match[0]) <= _LONGEST)
    return [Numeral(match[0], _values(match), match.start(), match.end()) for match in matches]


def spelled_numerals(text: str) -> list[Numeral]:
    """The whole numbers written in English words, in order."""
    matches = (match for match in _SPELLED.finditer(text) if len(match[0]) <= _LONGEST)
    return [
        Numeral(match[0], (Fraction(_spelled(match[0])),), match.start(), match.end()) for match in matches
    ]


def _values(match: re.Match[str]) -> tuple[Fraction, ...]:
    value = _fraction(match["digits"])
    if match["exponent"]:
        value *= Fraction(10) ** int(match["exponent"])
    if match["divisor"]:
        if not (divisor := _fraction(match["divisor"])):
            return ()
        value = value / divisor + int(match["whole"] or 0)
    if match["minus"]:
        value = -value
    if match["percent"]:
        return value, value / 100
    return (value * _SCALES[match["scale"]], value) if match["scale"] else (value,)


def _fraction(digits: str) -> Fraction:
    return Fraction(int(digits)) if digits.isdigit() else Fraction(digits.replace(",", ""))


def _spelled(phrase: str) -> int:
    total = group = 0
    for word in re.split(r"[ -]", phrase.casefold()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group
