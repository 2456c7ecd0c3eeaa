"""The official SDKs as oracles: their types for what we send, and their clients for what we read."""

import collections.abc
import types
import typing

import anthropic
import openai
import openrouter
import pydantic
import pytest
from anthropic.types import message_create_params
from google import genai
from openai.types.chat import ChatCompletion, completion_create_params
from openai.types.responses import Response, response_create_params
from typing_extensions import get_type_hints, is_typeddict

from ownbench.records import Message, Outcome, Prompt, Usage
from tests.support.server import Answer

TURNS = (Message("user", "Hello"), Message("assistant", "Hello to you"), Message("user", "And now?"))
CONVERSATION = Prompt(TURNS, 500, "Be brief.")
HELLO = [{"role": "user", "content": "Hello"}]


def fits(value, kind):
    """Pydantic checks an `Iterable` only when it is read, so it would pass any list of messages."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if is_typeddict(kind):
        hints = get_type_hints(kind, include_extras=True)
        required = {name for name, hint in hints.items() if typing.get_origin(hint) is typing.Required}
        known = isinstance(value, dict) and required <= value.keys() <= hints.keys()
        return known and all(fits(each, hints[name]) for name, each in value.items())
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in arguments)
    if origin in (typing.Required, typing.Annotated):
        return fits(value, arguments[0])
    if origin is typing.Literal:
        return value in arguments
    if origin in (list, collections.abc.Iterable):
        return isinstance(value, list) and all(fits(each, arguments[0]) for each in value)
    return type(value) is kind


def test_the_check_itself_sees_a_wrong_key_or_value_at_any_depth():
    kind = completion_create_params.CompletionCreateParamsNonStreaming
    good = {"model": "m", "messages": HELLO}
    wrong = [{"effort": "low"}, {"reasoning_effort": "some"}, {"messages": [HELLO[0] | {"mood": "good"}]}]
    assert fits(good, kind)
    assert not any(fits(good | each, kind) for each in wrong)


@pytest.mark.parametrize("effort", [None, "none", "high"])
@pytest.mark.parametrize(
    ("keys", "module", "name"),
    [
        ({"model": "openai/gpt-5.2", "temperature": 0.5}, completion_create_params, "Completion"),
        ({"model": "openai-compatible/m", "temperature": 0.5}, completion_create_params, "Completion"),
        ({"model": "ollama/qwen3:8b"}, completion_create_params, "Completion"),
        ({"model": "openai/gpt-5.2-pro", "temperature": 0.5}, response_create_params, "Response"),
        ({"model": "anthropic/claude-sonnet-4-6"}, message_create_params, "Message"),
    ],
)
def test_requests_fit_the_types_of_openai_and_anthropic(ask, server, keys, module, name, effort, stream):
    ask(prompt=CONVERSATION, effort=effort, stream=stream, **keys)
    kind = getattr(module, f"{name}CreateParams{'' if stream else 'Non'}Streaming")
    assert fits(server.requests[0].body, kind)
    assert all(text in str(server.requests[0].body) for text in ["Be brief.", "Hello to you", "And now?"])


def gemini_client(server):
    return genai.Client(
        api_key="dummy", vertexai=False, http_options={"base_url": server.url, "api_version": ""}
    )


@pytest.mark.parametrize(
    ("model", "effort", "thinking"),
    [
        ("gemini-2.5-flash", None, None),
        ("gemini-2.5-flash", "none", {"thinking_budget": 0}),
        ("gemini-2.5-flash", "high", {"thinking_budget": 24_576}),
        ("gemini-3-flash-preview", "low", {"thinking_level": "LOW"}),
    ],
)
def test_requests_fit_googles_types(ask, server, model, effort, thinking, stream):
    ask(f"google/{model}", CONVERSATION, effort=effort, stream=stream, temperature=0.5)
    body = server.requests[0].body
    assert body.keys() == {"contents", "systemInstruction", "generationConfig"}
    turns = [
        genai.types.Content.model_validate(each) for each in [body["systemInstruction"], *body["contents"]]
    ]
    assert [(turn.role, turn.parts[0].text) for turn in turns] == [
        (None, "Be brief."),
        ("user", "Hello"),
        ("model", "Hello to you"),
        ("user", "And now?"),
    ]
    assert genai.types.GenerationConfig.model_validate(
        body["generationConfig"]
    ) == genai.types.GenerationConfig(temperature=0.5, max_output_tokens=500, thinking_config=thinking)
    with pytest.raises(pydantic.ValidationError):
        genai.types.GenerationConfig.model_validate({"thinkingConfig": {"effort": "low"}})


def test_requests_survive_a_round_trip_through_openrouters_types(project, server, stream):
    route = {"min_quantization": "int4", "only": ["a"], "ignore": ["b"], "order": ["a"]}
    keys = {"effort": "high", "temperature": 0.5, "price": {"input": 1, "output": 2}, "stream": stream}
    project.configure(a=server.config("openrouter/qwen/qwen3-32b", route=route, system="Be brief.", **keys))
    messages = [{"role": turn.role, "content": turn.content} for turn in TURNS]
    project.write("suite.yaml", [{"messages": messages, "answer": "x"}])
    project.cli("run", "suite.yaml", "--budget", 1)
    body = server.requests[0].body
    parsed = openrouter.components.ChatRequest.model_validate(body)
    assert parsed.model_dump(by_alias=True) == {"stream": False} | body
    listed = typing.get_args(typing.get_args(openrouter.components.Quantization)[0])
    assert set(body["provider"]["quantizations"]) == set(listed) - {"unknown"}


def _chat_counts(usage):
    cached = usage.prompt_tokens_details.cached_tokens
    return (
        usage.prompt_tokens,
        cached,
        usage.completion_tokens,
        usage.completion_tokens_details.reasoning_tokens,
    )


def _chat_result(result, stream):
    if not stream:
        return result.choices[0].message.content, *_chat_counts(result.usage)
    chunks = list(result)
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    return text, *_chat_counts(chunks[-1].usage)


def by_openai_chat(server, stream):
    with openai.OpenAI(api_key="dummy", base_url=server.url) as client:
        result = client.chat.completions.create(model="m", messages=HELLO, stream=stream)
        return _chat_result(result if stream else ChatCompletion.model_validate(result.to_dict()), stream)


def by_openrouter(server, stream):
    with openrouter.OpenRouter(api_key="dummy", server_url=server.url) as client:
        return _chat_result(client.chat.send(model="m", messages=HELLO, stream=stream), stream)


def by_openai_responses(server, stream):
    with openai.OpenAI(api_key="dummy", base_url=server.url) as client:
        result = client.responses.create(model="m", input=HELLO, stream=stream)
        response = Response.model_validate((list(result)[-1].response if stream else result).to_dict())
    usage = response.usage
    cached, reasoning = usage.input_tokens_details.cached_tokens, usage.output_tokens_details.reasoning_tokens
    return response.output_text, usage.input_tokens, cached, usage.output_tokens, reasoning


def by_anthropic(server, stream):
    request = {"model": "m", "messages": HELLO, "max_tokens": 100}
    with anthropic.Anthropic(api_key="dummy", base_url=server.url.removesuffix("/v1")) as client:
        if stream:
            with client.messages.stream(**request) as events:
                message = events.get_final_message()
        else:
            message = anthropic.types.Message.model_validate(client.messages.create(**request).to_dict())
    usage = message.usage
    prompt = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    reasoning = usage.output_tokens_details.thinking_tokens
    return message.content[0].text, prompt, usage.cache_read_input_tokens, usage.output_tokens, reasoning


def by_google(server, stream):
    request = {"model": "m", "contents": "Hello"}
    with gemini_client(server) as client:
        models = client.models
        pieces = (
            list(models.generate_content_stream(**request))
            if stream
            else [models.generate_content(**request)]
        )
    usage, text = pieces[-1].usage_metadata, "".join(piece.text for piece in pieces)
    prompt = usage.prompt_token_count
    return (
        text,
        prompt,
        usage.cached_content_token_count,
        usage.total_token_count - prompt,
        usage.thoughts_token_count,
    )


@pytest.mark.parametrize(
    ("keys", "by_sdk"),
    [
        ({"model": "openai/m"}, by_openai_chat),
        ({"model": "openai/m", "api": "responses"}, by_openai_responses),
        ({"model": "anthropic/m"}, by_anthropic),
        ({"model": "google/m"}, by_google),
        ({"model": "openrouter/m"}, by_openrouter),
    ],
)
def test_the_sdk_calls_the_same_path_and_reads_the_same_text_and_usage(ask, server, keys, by_sdk, stream):
    server.reply_with(Answer("Zwölf\n\ndata: 十二 🙂", input=7, output=50, cache_read=100, reasoning=30))
    attempt = ask(stream=stream, **keys)
    usage = attempt.usage
    assert (attempt.outcome, usage) == (Outcome.OK, Usage(input=7, output=50, cache_read=100, reasoning=30))
    read = (attempt.transcript.output, usage.prompt, usage.cache_read, usage.output, usage.reasoning)
    assert by_sdk(server, stream) == read
    ours, theirs = server.requests
    assert ours.path == theirs.path
