"""JSON and event streams as servers really send them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from ownbench.text import well_formed

Json = dict[str, Any]

REDACTED = "[key removed]"
_SHORTEST_SECRET = 8  # anything shorter is a placeholder such as "EMPTY", and an ordinary word in replies

_decode = msgspec.json.Decoder().decode


def decode(data: bytes) -> Any:
    """Raises `ValueError`. The slower parser takes lone surrogates and bad bytes."""
    try:
        return _decode(data)
    except (ValueError, RecursionError):
        try:
            return json.loads(data.decode(errors="replace"), strict=False)
        except RecursionError:
            raise ValueError("nested too deeply") from None


def sanitized(value: Any, secrets: Iterable[str]) -> tuple[Any, bytes]:
    """`value` and its JSON, as valid Unicode and with no secret in either."""
    try:
        original = document = msgspec.json.encode(value)
    except UnicodeEncodeError:
        original, document = b"", well_formed(json.dumps(value, ensure_ascii=False)).encode()
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            document = document.replace(msgspec.json.encode(secret)[1:-1], REDACTED.encode())
    return (value if document == original else decode(document)), document


def events(stream: bytes) -> Iterator[Json]:
    """The JSON objects in a server-sent event stream. A last event that was cut off is dropped."""
    if b"\r" in stream:
        stream = stream.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    blocks = stream.split(b"\n\n")
    for number, block in enumerate(blocks, 1):
        data = b"\n".join([line[5:] for line in block.split(b"\n") if line.startswith(b"data:")]).strip()
        if data == b"[DONE]":
            yield {"type": "done"}
        elif data:
            try:
                event = decode(data)
            except ValueError:
                if number == len(blocks):
                    return
                raise
            if isinstance(event, dict):
                yield event


def merged(base: Json, extra: Json | None) -> Json:
    """`extra` laid over `base`, object by object."""
    result = dict(base)
    for key, value in (extra or {}).items():
        both_objects = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_objects else value
    return result


CUT_OFF: Json = {"error": {"message": "the stream ended before the reply did"}}
