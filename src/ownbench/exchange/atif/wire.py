"""What a trial's last request and reply know that its steps do not: turns, reasoning and the ids of calls.

A request repeats the conversation, unless the agent has cut it short, so any of this may be missing.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ownbench.providers import documents
from ownbench.providers.dialects import DIALECTS, Dialect, ToolCall
from ownbench.providers.documents import Json
from ownbench.providers.http import MALFORMED
from ownbench.records import Record, Step, Transcript

_COMPARED = 2000  # characters; a long step is stored without its middle


class Sighting(Record, frozen=True):
    """One thing that the model said or called."""

    opens_turn: bool
    reasoning: str
    """What it thought just before."""
    result: str | None = None


def sightings(transcript: Transcript) -> list[Sighting | None]:
    """One for each step. They are matched from the end, since it is the start that agents drop."""
    request, reply = _document(transcript.request), _document(transcript.reply)
    results = _results(request)
    seen: defaultdict[tuple[str | None, str], list[Sighting]] = defaultdict(list)
    for turn in (*_earlier_turns(request), _reply_turn(reply)):
        thoughts = _reasoning(turn)
        for number, each in enumerate(_said(turn)):
            if isinstance(each, ToolCall):
                key, result = _key(each.name, each.arguments), results.get(each.id)
            else:
                key, result = _key(None, each), None
            seen[key].append(Sighting(number == 0, thoughts if number == 0 else "", result))

    def sighting(step: Step) -> Sighting | None:
        found = seen[_key(step.tool, step.text)] if step.kind != "result" else None
        return found.pop() if found else None

    return [sighting(step) for step in reversed(transcript.steps)][::-1]


def last_reasoning(transcript: Transcript) -> str:
    return _reasoning(_reply_turn(_document(transcript.reply)))


def is_same(stored: str, sent: str | None) -> bool:
    return sent is not None and stored[:_COMPARED] == sent[:_COMPARED]


def _key(tool: str | None, text: str) -> tuple[str | None, str]:
    """An agent may write a call's arguments anew when it repeats them."""
    with contextlib.suppress(ValueError, RecursionError):
        text = msgspec.json.encode(msgspec.json.decode(text), order="sorted").decode()
    return tool, text.strip()[:_COMPARED]


def _document(body: bytes | None) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(document := documents.decode(body or b""), dict):
            return document
    return {}


def _results(request: Json) -> dict[str | None, str]:
    found: dict[str | None, str] = {}
    for dialect in DIALECTS.values():
        with contextlib.suppress(*MALFORMED):
            found |= {each.id: each.text for each in dialect.results(request) if each.id}
    return found


def _earlier_turns(request: Json) -> Iterator[list[Json]]:
    """A turn is one message, or in Responses a row of items."""
    entries = request.get("messages") or request.get("contents") or request.get("input")
    row: list[Json] = []
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"role": "assistant" | "model"} if "input" not in request:
                yield [entry]
            case {"role": "assistant"}:
                row.append({"type": "message"} | entry)
            case {"type": str(kind)} if kind == "reasoning" or kind.endswith("_call"):
                row.append(entry)
            case _:
                yield row
                row = []
    yield row


def _reply_turn(reply: Json) -> list[Json]:
    match reply:
        case {"choices": [{"message": dict(message)}, *_]} | {"candidates": [{"content": dict(message)}, *_]}:
            return [message]
        case {"output": list(items)}:
            return [item for item in items if isinstance(item, dict)]
        case {"content": list(blocks)}:
            return [{"content": blocks}]
    return []


def _said(turn: Sequence[Json]) -> list[str | ToolCall]:
    found: list[str | ToolCall] = []
    for entry in turn:
        dialect, reply = _as_reply(entry)
        with contextlib.suppress(*MALFORMED):
            found += [each for each in dialect.said(reply) if isinstance(each, ToolCall) or each.strip()]
    return found


def _as_reply(entry: Json) -> tuple[Dialect, Json]:
    if "parts" in entry:
        return DIALECTS["gemini"], {"candidates": [{"content": entry}]}
    if "type" in entry:
        return DIALECTS["responses"], {"output": [entry]}
    if isinstance(entry.get("content"), list) and "tool_calls" not in entry:
        return DIALECTS["anthropic"], entry
    return DIALECTS["chat"], {"choices": [{"message": entry}]}


def _reasoning(value: Any) -> str:
    """Only what can be read. Signatures and encrypted reasoning are left behind."""
    match value:
        case {"type": "thinking", "thinking": str(text)} | {"thought": True, "text": str(text)}:
            return text
        case {"type": "summary_text" | "reasoning_text" | "reasoning.text", "text": str(text)}:
            return text
        case {"type": "reasoning.summary", "summary": str(text)}:
            return text
        case {"reasoning_content": str(text)} | {"reasoning": str(text)} if text:
            return text
        case dict():
            holders = (value.get(name) for name in ("content", "parts", "summary", "reasoning_details"))
            return next(filter(None, map(_reasoning, holders)), "")
        case list():
            return "\n\n".join(filter(None, map(_reasoning, value)))
    return ""
