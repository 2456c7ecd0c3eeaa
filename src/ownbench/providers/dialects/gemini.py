"""Tool calls in Google's Gemini."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ownbench.providers.dialects.protocol import IMAGE, Dialect, Tool, ToolCall, ToolResult, as_text
from ownbench.providers.documents import Json, merged
from ownbench.records import Inline


class GeminiDialect(Dialect):
    turns = "contents"
    refused = ("cachedContent",)
    effort_keys = ("thinkingConfig",)

    def normalized(self, request: Json) -> Json:
        """Google takes snake_case too. The model is named in the path."""
        request = {name: value for name, value in _camel(request).items() if name != "model"}
        return request | {"generationConfig": _camel(request.get("generationConfig") or {})}

    def decides_effort(self, request: Json) -> bool:
        return "thinkingConfig" in request["generationConfig"]

    def objections(self, request: Json) -> Iterator[str]:
        if request["generationConfig"].get("candidateCount") not in (None, 1):
            yield '"candidateCount" above 1'
        yield from super().objections(request)

    def limit(self, request: Json) -> Any:
        return request["generationConfig"].get("maxOutputTokens")

    def limited(self, request: Json, tokens: int) -> Json:
        return merged(request, {"generationConfig": {"maxOutputTokens": tokens}})

    def hosted_tools(self, request: Json) -> Iterator[str]:
        kinds = (kind for tool in request.get("tools") or () for kind in _camel(tool))
        return (kind for kind in kinds if kind != "functionDeclarations")

    def said(self, reply: Json) -> Iterator[str | ToolCall]:
        for part in _parts(reply):
            if call := part.get("functionCall"):
                yield ToolCall(call.get("id"), call["name"], as_text(call.get("args") or {}))
            elif not part.get("thought"):
                yield part.get("text") or ""

    def results(self, request: Json) -> Iterator[ToolResult]:
        for part in (part for turn in request["contents"] for part in turn.get("parts") or ()):
            if result := _camel(part).get("functionResponse"):
                response = result.get("response") or {}
                text = as_text(response.get("output") or response.get("error") or response)
                text += f"\n{IMAGE}" * len(result.get("parts") or ())
                yield ToolResult(id=result.get("id"), name=result["name"], text=text)

    def with_tools(self, request: Json, tools: Sequence[Tool]) -> Json:
        declared = [
            {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}
            for tool in tools
        ]
        return request | {"tools": [{"functionDeclarations": declared}]}

    def echo(self, reply: Json) -> list[Json]:
        parts = [part for part in _parts(reply) if any(part.values())]
        return [{"role": "model", "parts": parts}] if parts else []

    def answers(self, results: Sequence[ToolResult]) -> list[Json]:
        parts = [{"functionResponse": _response(each)} for each in results]
        parts += [content_part(each.image) for each in results if each.image]
        return [{"role": "user", "parts": parts}]

    def user_turn(self, text: str) -> Json:
        return {"role": "user", "parts": [{"text": text}]}


def content_part(content: str | Inline) -> Json:
    if isinstance(content, str):
        return {"text": content}
    return {"inlineData": {"mimeType": content.media_type, "data": content.base64}}


def _response(result: ToolResult) -> Json:
    response = {"name": result.name, "response": {"error" if result.failed else "output": result.text}}
    return response | {"id": result.id} if result.id else response


def _parts(reply: Json) -> list[Json]:
    candidate = (reply.get("candidates") or [{}])[0]
    return (candidate.get("content") or {}).get("parts") or []


def _camel(fields: Json) -> Json:
    return {re.sub(r"_(\w)", lambda found: found[1].upper(), name): value for name, value in fields.items()}
