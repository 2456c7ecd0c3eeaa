"""One JSON object to a line."""

import json
from collections.abc import Iterator

from ownbench.errors import InputError
from ownbench.text import column_key
from ownbench.validation import Bare, Section

_decode = json.JSONDecoder(parse_float=Bare, parse_int=Bare, parse_constant=lambda _: None).decode


def read_jsonl(text: str, name: str) -> Iterator[Section]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{name}:{number}"
        try:
            value = _decode(line)
        except (json.JSONDecodeError, RecursionError) as error:
            problem = (
                f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            )
            raise InputError(
                f"this is not JSON ({problem}). Put one whole object on each line.", place
            ) from None
        if not isinstance(value, dict):
            raise InputError(
                'each line must be an object, such as {"prompt": "...", "answer": "..."}.', place
            )
        row = Section(place, {column_key(key): item for key, item in value.items()})
        if len(row) < len(value):
            raise InputError("two keys differ only in case or spacing. Rename one.", place)
        yield row
