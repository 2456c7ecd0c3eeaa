"""YAML and JSON, with line numbers and with scalars as they were typed."""

import re
from pathlib import Path
from typing import Any

import yaml

from ownbench.errors import InputError
from ownbench.suites.slips import slip_in
from ownbench.tabular import format_of, read_json, read_text
from ownbench.text import excerpt
from ownbench.validation import Bare, Section

DOCUMENT_FORMATS = (".yaml", ".yml", ".json")

_DEEPEST = 100
_MOST_VALUES = 5_000_000
_BARE = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|True|False|TRUE|FALSE")
_NULLS = ("", "~", "null")
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_documents(path: Path, name: str) -> list[Any]:
    """The documents in a file. Mappings are `Section`s, and `no`, `007` and dates stay text."""
    text = read_text(path, name)
    if format_of(path) == ".json":
        return [read_json(text, name)] if text.strip() else []
    return parse_yaml(text, name)


def parse_yaml(text: str, name: str) -> list[Any]:
    try:
        _check_depth(text, name)
        builder = _Builder(text, name)
        documents = [builder.value(node, 0) for node in yaml.compose_all(text, _Loader)]
    except yaml.MarkedYAMLError as error:
        unclosed = (
            error.context_mark
            if "flow" in (error.context or "") or "quoted" in (error.context or "")
            else None
        )
        mark = unclosed or error.problem_mark
        raise InputError(
            f"this is not valid YAML ({error.problem}). "
            'Indent with spaces, and put quotes around text that holds ": " or starts with a symbol.',
            f"{name}:{mark.line + 1}" if mark else name,
        ) from None
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        problem = "this holds a control character, which YAML does not allow. Remove it."
        raise InputError(problem, f"{name}:{line}") from None
    return [document for document in documents if document is not None]


def _check_depth(text: str, name: str) -> None:
    """libyaml builds nodes by recursion, and would crash the process rather than raise."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            place = f"{name}:{event.start_mark.line + 1}" if event.start_mark else name
            raise InputError(f"is nested more than {_DEEPEST} deep. Flatten it.", place)


class _Builder:
    def __init__(self, text: str, name: str) -> None:
        self._lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text)  # as YAML counts them
        self._name = name
        self._values = 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        self._values += 1
        if depth > _DEEPEST or self._values > _MOST_VALUES:
            raise InputError(
                "its aliases repeat without end, or nearly. Write the values out.", self._place(node)
            )
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode) and not node.style:
            if node.value in _NULLS:
                return None
            if _BARE.fullmatch(node.value):
                return Bare(node.value)
        return node.value

    def _mapping(self, node: yaml.MappingNode, depth: int) -> Section:
        section = Section(self._place(node))
        inherited: list[Any] = []
        for key_node, value_node in node.value:
            key, place = key_node.value, self._place(key_node)
            if not isinstance(key, str):
                raise InputError('a value that starts with "{" or "[" must be in quotes to be text.', place)
            if key in section:
                raise InputError(
                    f'"{excerpt(key)}" is given twice. Remove one, or start a new task with "- ".', place
                )
            value = self.value(value_node, depth + 1)
            if slip := slip_in(node, key_node, value_node, self._lines):
                raise InputError(slip, place)
            if key == "<<":
                inherited += value if isinstance(value, list) else [value]
            else:
                section[key], section.places[key] = value, place
        for parent in inherited:
            if not isinstance(parent, Section):
                raise InputError('"<<" must name a mapping, as in "<<: *defaults".', section.place)
            for key in [key for key in parent if key not in section]:
                section[key], section.places[key] = parent[key], parent.places[key]
        return section

    def _place(self, node: yaml.Node) -> str:
        return f"{self._name}:{node.start_mark.line + 1}"
