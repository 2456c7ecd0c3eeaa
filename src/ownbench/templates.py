"""Prompt templates: `{name}` or `{{name}}` stands for a column or a field."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from ownbench.errors import InputError, suggestion
from ownbench.text import column_key
from ownbench.validation import require_sound

PROMPT_NAMES = ("prompt", "question", "input")

_KEY_NAMES = ("answer", "expected", "target", "reference")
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

    def ask(self, values: Mapping[str, str]) -> str:
        """`fill`, for a model under test. `values` must not hold the answer key."""
        for name in self.names:
            if name in _KEY_NAMES and name not in values:
                raise InputError(f'a template cannot show the answer key to the model. Remove "{name}".')
            require_sound(values.get(name), name)
        if not self.names:
            raise InputError("the template has no placeholder. Add one, such as {prompt} or a column's name.")
        filled = self.fill(values)
        if not any(values[name].strip() for name in self.names):
            raise InputError(f"the template's columns are all empty here. Fill in {self.names[0]}.")
        return filled


def listing(columns: Mapping[str, str]) -> str:
    """What stands as the prompt of a row that has none, because each configuration builds its own."""
    return "\n".join(f"{name}: {value}" for name, value in sorted(columns.items()) if value)


@lru_cache(maxsize=256)
def template(source: str) -> Template:
    return Template(source)
