"""An answer as each provider's protocol sends it, whole or as a stream of events."""

import itertools
import json
from dataclasses import dataclass, field

_CALL_NUMBERS = itertools.count(1)


@dataclass
class Call:
    name: str
    arguments: dict | str  # text is sent as it is, and in Responses as a custom tool's input
    id: str = field(default_factory=lambda: f"call_{next(_CALL_NUMBERS)}")

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Answer:
    text: str = ""
    ending: str = "stop"  # or "length", or "refusal"
    input: int = 10
    output: int = 5
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0  # part of output
    model: str | None = None
    calls: list[Call] = field(default_factory=list)
    signature: str | None = None  # of the model's thinking, which must come back with the next request


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def event_stream(events, named=False):
    lines = (
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n" for event in events
    )
    return "".join(lines)


def chat(answer, model, stream):
    prompt = answer.input + answer.cache_read + answer.cache_write
    usage = {
        "prompt_tokens": prompt,
        "completion_tokens": answer.output,
        "total_tokens": prompt + answer.output,
        "prompt_tokens_details": {
            "cached_tokens": answer.cache_read,
            "cache_write_tokens": answer.cache_write,
        },
        "completion_tokens_details": {"reasoning_tokens": answer.reasoning},
    }
    stop = "tool_calls" if answer.calls else "stop"
    finish = {"stop": stop, "length": "length", "refusal": "content_filter"}[answer.ending]
    base = {"id": "chatcmpl-1", "created": 1, "model": model, "system_fingerprint": "fp_1"}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.text}}
        for call in answer.calls
    ]
    thought = {"reasoning_details": [{"type": "reasoning.encrypted", "data": answer.signature, "index": 0}]}
    if not stream:
        message = {"role": "assistant", "content": answer.text} | (thought if answer.signature else {})
        message |= {"content": answer.text or None, "tool_calls": calls} if calls else {}
        choice = {"index": 0, "finish_reason": finish, "message": message}
        return base | {"object": "chat.completion", "choices": [choice], "usage": usage}
    base["object"] = "chat.completion.chunk"
    pieces = [{"role": "assistant", "content": piece} for piece in halves(answer.text)]
    pieces += [thought] if answer.signature else []
    for index, call in enumerate(calls):
        first, second = halves(call["function"]["arguments"])
        opening = call | {"function": call["function"] | {"arguments": first}}
        pieces += [
            {"tool_calls": [{"index": index, **each}]}
            for each in (opening, {"function": {"arguments": second}})
        ]
    deltas = [(piece, None) for piece in pieces] + [({}, finish)]
    events = [
        base | {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in deltas
    ]
    return event_stream([*events, base | {"choices": [], "usage": usage}]) + "data: [DONE]\n\n"


def responses(answer, model, stream):
    prompt = answer.input + answer.cache_read + answer.cache_write
    refused = answer.ending == "refusal"
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    content = [{"type": "refusal", "refusal": answer.text} if refused else part]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
    thought = {"type": "reasoning", "id": "rs_1", "summary": []}
    thought |= {"encrypted_content": answer.signature} if answer.signature else {}
    output = [thought, *([item] if answer.text or not answer.calls else []), *map(_call_item, answer.calls)]
    status = "incomplete" if answer.ending == "length" else "completed"
    response = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": prompt,
            "input_tokens_details": {
                "cached_tokens": answer.cache_read,
                "cache_write_tokens": answer.cache_write,
            },
            "output_tokens": answer.output,
            "output_tokens_details": {"reasoning_tokens": answer.reasoning},
            "total_tokens": prompt + answer.output,
        },
    }
    if not stream:
        return response
    events = [
        {
            "type": "response.created",
            "response": response | {"status": "in_progress", "output": [], "usage": None},
        },
        *(event | {"output_index": at} for at, each in enumerate(output) for event in _item_events(each)),
        {"type": f"response.{status}", "response": response},
    ]
    return event_stream([event | {"sequence_number": at} for at, event in enumerate(events)], named=True)


def _call_item(call):
    item = {"id": f"fc_{call.id}", "call_id": call.id, "name": call.name, "status": "completed"}
    if isinstance(call.arguments, str):
        return item | {"type": "custom_tool_call", "input": call.text}
    return item | {"type": "function_call", "arguments": call.text}


def _item_events(item):
    blank = {name: type(item[name])() for name in ("content", "arguments", "input") if name in item}
    yield {"type": "response.output_item.added", "item": item | blank}
    if "arguments" in item:
        yield {
            "type": "response.function_call_arguments.delta",
            "item_id": item["id"],
            "delta": item["arguments"],
        }
    for part in item.get("content", ()):
        place = {"item_id": item["id"], "content_index": 0}
        if "text" in part:
            yield {"type": "response.content_part.added", "part": part | {"text": ""}, **place}
            yield {"type": "response.output_text.delta", "delta": part["text"], "logprobs": [], **place}
    yield {"type": "response.output_item.done", "item": item}


def _block_events(block):
    match block["type"]:
        case "text":
            blank, deltas = (
                {"text": ""},
                [{"type": "text_delta", "text": each} for each in halves(block["text"])],
            )
        case "thinking":
            blank, deltas = {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
        case _:
            pieces = halves(json.dumps(block["input"]))
            blank, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": each} for each in pieces],
            )
    yield {"type": "content_block_start", "content_block": block | blank}
    yield from ({"type": "content_block_delta", "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop"}


def anthropic(answer, model, stream):
    usage = {
        "input_tokens": answer.input,
        "cache_read_input_tokens": answer.cache_read,
        "cache_creation_input_tokens": answer.cache_write,
    }
    written = {"output_tokens": answer.output, "output_tokens_details": {"thinking_tokens": answer.reasoning}}
    done = "tool_use" if answer.calls else "end_turn"
    stop = {"stop": done, "length": "max_tokens", "refusal": "refusal"}[answer.ending]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "stop_sequence": None}
    content = (
        [{"type": "thinking", "thinking": "", "signature": answer.signature}] if answer.signature else []
    )
    content += [{"type": "text", "text": answer.text}] if answer.text or not answer.calls else []
    content += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in answer.calls
    ]
    if not stream:
        return message | {"content": content, "stop_reason": stop, "usage": usage | written}
    opening = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    events = [
        {"type": "message_start", "message": opening},
        *(event | {"index": at} for at, block in enumerate(content) for event in _block_events(block)),
        {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": written},
        {"type": "message_stop"},
    ]
    return event_stream(events, named=True)


def gemini(answer, model, stream):
    prompt = answer.input + answer.cache_read + answer.cache_write
    usage = {
        "promptTokenCount": prompt,
        "cachedContentTokenCount": answer.cache_read,
        "candidatesTokenCount": answer.output - answer.reasoning,
        "thoughtsTokenCount": answer.reasoning,
        "totalTokenCount": prompt + answer.output,
    }
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[answer.ending]

    calls = [{"functionCall": {"name": call.name, "args": call.arguments}} for call in answer.calls]
    if calls and answer.signature:
        calls[0]["thoughtSignature"] = answer.signature

    def piece(text, **ending):
        parts = ([{"text": text}] if text or not calls else []) + (calls if ending else [])
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **ending}
        return {"candidates": [candidate], "modelVersion": model}

    if not stream:
        return piece(answer.text, finishReason=finish) | {"usageMetadata": usage}
    first, second = halves(answer.text)
    events = [piece(first), piece(second, finishReason=finish) | {"usageMetadata": usage}]
    return event_stream(events[1:] if calls and not first else events).replace("\n", "\r\n")
