"""The part of Nunjucks that only fills in variables."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from ownbench.exchange.promptfoo_tests.losses import CannotCarry
from ownbench.graders.assertions.javascript import as_string
from ownbench.text import excerpt

PLACEHOLDER = re.compile(r"\{\{\s*(.*?)\s*\}\}", re.S)

_EXPRESSION = re.compile(r"([^\W\d]\w*(?:\.\w+|\[\d+\])*)((?:\s*\|\s*\w+)*)")
_COMMENT = re.compile(r"\{#.*?#\}", re.S)
_DEEPEST = 5
_LONGEST = 10_000_000


def as_json(value: Any) -> str:
    """JavaScript writes 2.0 as 2."""
    data = json.loads(json.dumps(value), parse_float=lambda text: json.loads(text.removesuffix(".0")))
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _shown(value: Any) -> str:
    return "" if value is None else as_string(value)


_FILTERS: dict[str, Callable[[Any], Any]] = {
    "trim": lambda value: _shown(value).strip(),
    "lower": lambda value: _shown(value).lower(),
    "upper": lambda value: _shown(value).upper(),
    "safe": lambda value: value,
    "dump": lambda value: None if value is None else as_json(value),
}


def simple(source: str) -> str:
    """The template without its comments, if all else in it is text and placeholders."""
    source = _COMMENT.sub("", source)
    if re.search(r"\{%.*?%\}", source, re.S):
        raise CannotCarry("it has Nunjucks logic, {% ... %}")
    for expression in PLACEHOLDER.findall(source):
        _parsed(expression)
    return source


def render(source: str, variables: Mapping[str, Any], depth: int = 0) -> str:
    filled = PLACEHOLDER.sub(lambda found: evaluate(found[1], variables, depth), simple(source))
    if len(filled) > _LONGEST:
        raise CannotCarry("its variables repeat each other without end, or nearly")
    return filled


def evaluate(expression: str, variables: Mapping[str, Any], depth: int = 0) -> str:
    """A variable that is not set is empty. One that could not be read holds the `CannotCarry` to raise."""
    (name, *steps), filters = _parsed(expression)
    value = variables.get(name)
    if isinstance(value, CannotCarry):
        raise CannotCarry(f'the variable "{name}" cannot be read, as {value}')
    if isinstance(value, str) and _is_template(value, variables):
        if depth == _DEEPEST:
            raise CannotCarry(f'the variable "{name}" refers to itself')
        value = render(value, variables, depth + 1)
    for step in steps:
        value = _inside(value, step)
    for each in filters:
        value = _FILTERS[each](value)
    return _shown(value)


def names_in(source: str) -> set[str]:
    return set(re.findall(r"\{\{\s*(\w+)", source))


def _is_template(value: str, variables: Mapping[str, Any]) -> bool:
    """Braces around anything but the test's own variables are text."""
    return bool(names_in(value) & {"env", *variables})


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, list | str):
        if step == "length":
            return len(value)
        return value[int(step)] if step.isdigit() and int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


def _parsed(expression: str) -> tuple[list[str], list[str]]:
    found = _EXPRESSION.fullmatch(expression)
    steps, filters = (re.findall(r"\w+", part) for part in found.groups()) if found else ([], [])
    if not found or not _FILTERS.keys() >= set(filters):
        raise CannotCarry(f"{{{{ {excerpt(expression, 40)} }}}} is more than a variable")
    if steps[0] == "env" and steps[1:]:
        raise CannotCarry("it reads an environment variable")
    if steps[0] == "_conversation":
        raise CannotCarry("it reads the replies to earlier tests")
    return steps, filters
