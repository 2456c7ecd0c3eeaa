"""Code as spans of text with a class each. A template escapes them, as it does all else."""

from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, _TokenType
from pygments.util import ClassNotFound

_BUDGET = 12_000
"""Characters. A lexer reads about ten times this in a second."""
_LONGEST_LINE = 400
"""Some lexers take quadratic time over one line."""
_CLASSES = {
    Comment: "remark",
    Keyword: "keyword",
    String: "string",
    Number: "number",
    **dict.fromkeys((Name.Function, Name.Class, Name.Tag, Name.Decorator), "name"),
}


class Span(NamedTuple):
    kind: str
    """Empty for plain text."""
    text: str


class Highlighter:
    """One reply's or one diff's. Once its budget is spent, code stays plain."""

    def __init__(self) -> None:
        self._left = _BUDGET

    def lines(self, lines: list[str], *, language: str = "", path: str = "") -> list[list[Span]]:
        plain = [[Span("", line)] for line in lines]
        code = "\n".join(lines)
        if not code or len(code) > self._left or max(map(len, lines)) > _LONGEST_LINE:
            return plain
        file = PurePosixPath(path)
        if (lexer := _lexer(language, f"any{file.suffix}" if file.suffix else file.name)) is None:
            return plain
        self._left -= len(code)
        coloured = _split(lexer, code)[: len(lines)]
        is_whole = ["".join(span.text for span in line) for line in coloured] == lines
        return coloured if is_whole else plain


@lru_cache(maxsize=256)
def _lexer(language: str, file: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language) if language else get_lexer_for_filename(file)
    except ClassNotFound:
        return None


@cache
def _class_of(token: _TokenType) -> str:
    return next((_CLASSES[family] for family in token.split() if family in _CLASSES), "")


def _split(lexer: Lexer, code: str) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
        kind = _class_of(token)
        for number, piece in enumerate(text.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1].kind == kind:
                piece = lines[-1].pop().text + piece
            if piece:
                lines[-1].append(Span(kind, piece))
    return lines
