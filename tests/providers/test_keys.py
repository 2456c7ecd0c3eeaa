"""A key goes to its own server, in a header, and nowhere else."""

import json

import pytest

from ownbench.errors import InputError
from ownbench.providers import provider_for
from ownbench.records import Config
from tests.support import wire
from tests.support.project import sums
from tests.support.server import Answer, Raw, failure

KEY = "sk-test-0123456789/abcdefghijklmnop"
HALVES = wire.halves(KEY)


@pytest.mark.parametrize(
    ("model", "variable", "header", "value"),
    [
        ("openai/m", "OPENAI_API_KEY", "authorization", f"Bearer {KEY}"),
        ("openrouter/m", "OPENROUTER_API_KEY", "authorization", f"Bearer {KEY}"),
        ("anthropic/m", "ANTHROPIC_API_KEY", "x-api-key", KEY),
        ("google/m", "GEMINI_API_KEY", "x-goog-api-key", KEY),
        ("google/m", "GOOGLE_API_KEY", "x-goog-api-key", KEY),
    ],
)
def test_a_key_is_required_and_goes_to_its_own_provider_only(
    ask, server, monkeypatch, model, variable, header, value
):
    with pytest.raises(InputError, match=r"needs a key\. Set \w+_API_KEY"):
        provider_for(Config(model=model)).check()
    monkeypatch.setenv(variable, f"{KEY}\n")
    for each in model, "openai-compatible/m", "ollama/m":
        ask(each)
    own, *others = server.requests
    assert own.headers.pop(header) == value
    assert KEY not in str([own, *others])


@pytest.mark.parametrize("url", ["http://me:{}@127.0.0.1/v1", "http://127.0.0.1/v1?key={}", "{}"])
def test_a_secret_in_an_address_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="base_url must") as refusal:
        provider_for(Config(model="openai-compatible/m", base_url=url.format("hunter2hunter2")))
    assert "hunter2" not in str(refusal.value)


@pytest.fixture
def leaks(project, server, monkeypatch):
    """Run against a server that echoes the key, and give the halves of it that can be found afterwards."""
    monkeypatch.setenv("MY_KEY", KEY)

    def run(reply, status=0, **keys):
        server.reply_with(reply)
        project.configure(a=server.config(api_key_env="MY_KEY", retries=0, **keys))
        project.write("suite.yaml", sums(1))
        shown = project.cli("run", "suite.yaml", status=status).output
        (line,) = project.exported()
        shown += json.dumps([line, project.json("show", line["trial"]), project.json("show", "last")])
        stored = b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
        assert KEY in str(server.requests[0].headers)
        return [half for half in HALVES if half in shown or half.encode() in stored]

    return run


def test_a_key_echoed_whole_or_across_chunks_is_not_kept(project, leaks, protocol, stream):
    assert not leaks(KEY, stream=stream, **protocol)
    assert project.exported()[0]["output"] == "[key removed]"


def test_a_key_echoed_across_the_parts_of_a_reply_is_not_kept(leaks):
    assert not leaks(
        Raw({"content": [{"type": "text", "text": half} for half in HALVES]}), model="anthropic/m"
    )


@pytest.mark.parametrize(
    "reply",
    [
        failure(401, f"Incorrect key: {KEY}"),
        failure(401, "x" * 375 + KEY),
        failure(200, KEY),
        Raw(json.dumps({"error": KEY}).replace("/", "\\/").replace("s", "\\u0073"), 400),
        Raw(f"<html>{KEY}</html>", 502),
        Raw(f"<html>{KEY}</html>"),
        Raw(wire.chat(Answer(KEY), "m", True).replace("data: [DONE]", "data: {broken")),
        Raw("", headers={"Content-Encoding": "gzip", "X-Echo": KEY}),
    ],
    ids=["error", "at the cut", "in a 200", "escaped", "page", "page in a 200", "broken stream", "header"],
)
def test_a_key_echoed_in_a_failure_is_not_kept(leaks, reply):
    assert not leaks(reply, status=3)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(project, server, leaks, status):
    elsewhere = f"{server.url}/elsewhere?key={KEY}"
    assert not leaks(Raw(f"Moved to {elsewhere}", status, {"Location": elsewhere}), status=3)
    assert len(server.requests) == 1
    assert "Redirects are not followed" in project.json("report")["ending"]["stopped"]["a"]
