"""An answer as each provider's protocol sends it, whole or as a stream of events."""

import json
from dataclasses import dataclass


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
    finish = {"stop": "stop", "length": "length", "refusal": "content_filter"}[answer.ending]
    base = {"id": "chatcmpl-1", "created": 1, "model": model, "system_fingerprint": "fp_1"}
    if not stream:
        choice = {
            "index": 0,
            "finish_reason": finish,
            "message": {"role": "assistant", "content": answer.text},
        }
        return base | {"object": "chat.completion", "choices": [choice], "usage": usage}
    base["object"] = "chat.completion.chunk"
    deltas = [({"role": "assistant", "content": piece}, None) for piece in halves(answer.text)] + [
        ({}, finish)
    ]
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
    status = "incomplete" if answer.ending == "length" else "completed"
    response = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "output": [{"type": "reasoning", "id": "rs_1", "summary": []}, item],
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
        {"type": "response.output_item.done", "output_index": 1, "item": item},
        {"type": f"response.{status}", "response": response},
    ]
    return event_stream([event | {"sequence_number": at} for at, event in enumerate(events)], named=True)


def anthropic(answer, model, stream):
    usage = {
        "input_tokens": answer.input,
        "cache_read_input_tokens": answer.cache_read,
        "cache_creation_input_tokens": answer.cache_write,
    }
    written = {"output_tokens": answer.output, "output_tokens_details": {"thinking_tokens": answer.reasoning}}
    stop = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[answer.ending]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "stop_sequence": None}
    if not stream:
        content = [{"type": "text", "text": answer.text}]
        return message | {"content": content, "stop_reason": stop, "usage": usage | written}
    opening = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    deltas = [{"type": "text_delta", "text": piece} for piece in halves(answer.text)]
    events = [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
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

    def piece(text, **ending):
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "index": 0, **ending}
        return {"candidates": [candidate], "modelVersion": model}

    if not stream:
        return piece(answer.text, finishReason=finish) | {"usageMetadata": usage}
    first, second = halves(answer.text)
    events = [piece(first), piece(second, finishReason=finish) | {"usageMetadata": usage}]
    return event_stream(events).replace("\n", "\r\n")
