"""The JSON that passed between a model and its harness, made fit to read."""

import json

import msgspec
import yaml

from ownbench.media.formats import without_base64
from ownbench.yaml_style import BlockDumper

_LONGEST_AS_YAML = 20_000
"""Characters. YAML shows a prompt's line breaks, but is slow to write."""
_MOST_ARGUMENTS = 8


def readable(document: bytes) -> str:
    text = without_base64(document.decode(errors="replace"))
    try:
        if len(text) > _LONGEST_AS_YAML:
            return msgspec.json.format(text)
        return yaml.dump(json.loads(text), Dumper=BlockDumper, sort_keys=False, allow_unicode=True, width=100)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return text


def arguments(call: str) -> list[tuple[str, str]]:
    """Each of a tool call's by name, with text as it was meant rather than as JSON writes it."""
    try:
        named = msgspec.json.decode(call, type=dict[str, object])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return [("", call)]
    if len(named) > _MOST_ARGUMENTS:
        return [("", call)]
    return [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in named.items()
    ]
