"""Prompt templates: `{name}` or `{{name}}` stands for a column or a field."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from ownbench.errors import InputError, suggestion
from ownbench.text import column_key

_NAME = r"[^\W\d][\w .-]*?"
_DOUBLE = re.compile(rf"\{{\{{ *({_NAME}) *\}}\}}")
_SINGLE = re.compile(rf"\{{({_NAME})\}}")


class Template:
    """Once a template has a `{{name}}`, its single braces are literal, which suits LaTeX and code."""

    def __init__(self, source: str) -> None:
        pieces = (_DOUBLE if _DOUBLE.search(source) else _SINGLE).split(source)
        self._literals = pieces[::2]
        self.names = tuple(column_key(name) for name in pieces[1::2])

    def require(self, known: Collection[str]) -> None:
        for name in self.names:
            if name not in known:
                raise InputError(
                    f'unknown placeholder "{name}" in the template. {suggestion(name, known)} '
                    "To keep single braces as text, write placeholders as {{name}}."
                )

    def fill(self, values: Mapping[str, str]) -> str:
        """Values are inserted as they are: a placeholder inside one stays text."""
        self.require(values)
        filled = [self._literals[0]]
        for name, literal in zip(self.names, self._literals[1:], strict=True):
            filled += (values[name], literal)
        return "".join(filled)


@lru_cache(maxsize=256)
def template(source: str) -> Template:
    return Template(source)
