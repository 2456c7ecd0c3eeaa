import asyncio
import contextlib

import msgspec
import pytest

from ownbench.providers import ClientPool
from ownbench.records import Config, Message, Prompt


@pytest.fixture
def ask(server):
    """One prompt through a real client to the scripted server, giving the attempt."""

    async def asking(config, prompt):
        async with contextlib.aclosing(ClientPool()) as pool:
            return await pool.client(config).ask(prompt)

    def ask(model="openai-compatible/scripted", prompt=None, **keys):
        config = msgspec.convert(server.config(model, **keys), Config)
        return asyncio.run(asking(config, prompt or Prompt((Message("user", "Hello"),), 1000)))

    return ask


@pytest.fixture(
    params=[
        {"model": "openai/gpt-5", "api": "chat"},
        {"model": "openai/gpt-5", "api": "responses"},
        {"model": "anthropic/claude-sonnet-4-6"},
        {"model": "google/gemini-2.5-flash"},
    ],
    ids=["chat", "responses", "anthropic", "gemini"],
)
def protocol(request):
    """A configuration's keys for each wire protocol in turn."""
    return request.param


@pytest.fixture(params=[True, False], ids=["streamed", "whole"])
def stream(request):
    return request.param
