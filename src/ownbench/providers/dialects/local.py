"""Tool calls in the text of a local model."""

import json
import re
from collections.abc import Iterator, Sequence

from ownbench.providers.dialects.chat import ChatDialect
from ownbench.providers.dialects.protocol import ToolCall, ToolResult
from ownbench.providers.documents import Json

_MARKERS = re.compile(r"</?tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]")
_OPENING = re.compile(r'\{\s*"(name|arguments|parameters)"')


class LocalDialect(ChatDialect):
    """Reads calls that are written as JSON with a name and arguments, whatever marks surround them."""

    def said(self, reply: Json) -> Iterator[str | ToolCall]:
        text = reply["text"].rpartition("</think>")[2]
        found = list(_calls(text))
        yield _MARKERS.sub("", text[: found[0][0]] if found else text).strip()
        yield from (call for _, call in found)

    def echo(self, reply: Json) -> list[Json]:
        text, *calls = self.said(reply)
        written = [_for_a_template(call) for call in calls if isinstance(call, ToolCall)]
        return [{"role": "assistant", "content": text} | ({"tool_calls": written} if written else {})]

    def answers(self, results: Sequence[ToolResult]) -> list[Json]:
        blind = "This model cannot see images."
        return [
            {
                "role": "tool",
                "tool_call_id": each.id,
                "name": each.name,
                "content": blind if each.image else each.text,
            }
            for each in results
        ]


def _calls(text: str) -> Iterator[tuple[int, ToolCall]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for number, opening in enumerate(_OPENING.finditer(text)):
        if opening.start() < end:
            continue
        identifier = f"call{number:05}"  # Mistral's template insists on nine letters and digits
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if _MARKERS.search(text, end, opening.start()):  # it was meant as a call, so it gets an error
                yield opening.start(), ToolCall(identifier, "", "{}")
            return
        match value:
            case {"name": str(name), "arguments": given} | {"name": str(name), "parameters": given}:
                yield opening.start(), ToolCall(identifier, name, json.dumps(given))


def _for_a_template(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.loads(call.arguments)}
    return {"id": call.id, "type": "function", "function": function}
