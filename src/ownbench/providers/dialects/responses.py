"""Tool calls in OpenAI's Responses."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from ownbench.providers.dialects.protocol import Dialect, Tool, ToolCall, ToolResult, as_text, content_text
from ownbench.providers.documents import Json
from ownbench.records import Inline

_AGENTS_OWN = (
    "function",
    "custom",
    "local_shell",
    "apply_patch",
    "tool_search",
    "computer",
    "computer_use_preview",
)


class ResponsesDialect(Dialect):
    turns = "input"
    refused = ("previous_response_id", "conversation", "prompt", "background", "plugins", "models", "preset")
    effort_keys = ("reasoning",)

    def decides_effort(self, request: Json) -> bool:
        return bool((request.get("reasoning") or {}).get("effort"))

    def limit(self, request: Json) -> Any:
        return request.get("max_output_tokens")

    def limited(self, request: Json, tokens: int) -> Json:
        return request | {"max_output_tokens": tokens}

    def hosted_tools(self, request: Json) -> Iterator[str]:
        return _hosted([request, *_items(request)])

    def said(self, reply: Json) -> Iterator[str | ToolCall]:
        for item in reply["output"]:
            if item["type"] == "message":
                yield content_text(item["content"])
            elif item["type"].endswith("_call"):
                given = (
                    item[name] for name in ("arguments", "input", "action", "operation") if item.get(name)
                )
                name = item.get("name") or item["type"].removesuffix("_call")
                yield ToolCall(item.get("call_id"), name, as_text(next(given, "{}")))

    def results(self, request: Json) -> Iterator[ToolResult]:
        for item in _items(request):
            if (item.get("type") or "").endswith("_call_output"):
                yield ToolResult(
                    id=item.get("call_id") or item.get("id"), text=content_text(item.get("output"))
                )

    def with_tools(self, request: Json, tools: Sequence[Tool]) -> Json:
        functions = [{"type": "function", "strict": False, **msgspec.to_builtins(tool)} for tool in tools]
        # Nothing is stored at the provider, so the reasoning has to travel with the conversation.
        return {"include": ["reasoning.encrypted_content"]} | request | {"tools": functions}

    def echo(self, reply: Json) -> list[Json]:
        items = [
            {name: value for name, value in item.items() if value is not None} for item in reply["output"]
        ]
        return [
            item
            for item in items
            if item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content")
        ]

    def answers(self, results: Sequence[ToolResult]) -> list[Json]:
        return [
            {"type": "function_call_output", "call_id": each.id, "output": _output(each)} for each in results
        ]


def content_part(content: str | Inline) -> Json:
    if isinstance(content, str):
        return {"type": "input_text", "text": content}
    if content.is_image:
        return {"type": "input_image", "image_url": content.url, "detail": "auto"}
    return {"type": "input_file", "filename": content.name, "file_data": content.url}


def _output(result: ToolResult) -> str | list[Json]:
    return [content_part(result.text), content_part(result.image)] if result.image else result.text


def _items(request: Json) -> list[Json]:
    items = request.get("input")
    return items if isinstance(items, list) else []


def _hosted(holders: Iterable[Json]) -> Iterator[str]:
    """Tools can also arrive in a namespace, or in an item of the conversation."""
    for tool in (tool for holder in holders for tool in holder.get("tools") or ()):
        kind = tool.get("type")
        if kind == "namespace":
            yield from _hosted([tool])
        elif kind == "shell" and (tool.get("environment") or {}).get("type") in (None, "local"):
            continue
        elif kind not in _AGENTS_OWN:
            yield str(kind)
