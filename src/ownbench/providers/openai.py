"""OpenAI itself, and servers that copy either of its protocols."""

import re
from typing import ClassVar

from msgspec.structs import replace

from ownbench.providers.chat_completions import ChatCompletions
from ownbench.providers.documents import Json
from ownbench.providers.http import HttpProvider
from ownbench.providers.responses import Responses
from ownbench.records import Config

_RESPONSES_ONLY = re.compile(r"-pro\b|codex|deep-research")
_BOTH = frozenset({"chat", "responses"})


class _Service(HttpProvider):
    default_url = "https://api.openai.com/v1"
    url_variable: ClassVar[str | None] = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    price_list = "openai"

    @property
    def protocols(self) -> frozenset[str]:
        return (
            _BOTH - {"chat"}
            if _RESPONSES_ONLY.search(self.config.model_id) and self.config.api != "chat"
            else _BOTH
        )

    def sibling(self, protocol: str) -> HttpProvider:
        return openai(replace(self.config, api=protocol))


class OpenAIChat(_Service, ChatCompletions):
    limit_parameter = "max_completion_tokens"

    def settings(self) -> Json:
        return ChatCompletions.settings(self) | {"store": False}


class OpenAIResponses(_Service, Responses):
    pass


class Compatible(ChatCompletions):
    @property
    def protocols(self) -> frozenset[str]:
        return frozenset({self.config.api}) if self.config.api else _BOTH

    def sibling(self, protocol: str) -> HttpProvider:
        return compatible(replace(self.config, api=protocol))


def openai(config: Config) -> HttpProvider:
    api = config.api or ("responses" if _RESPONSES_ONLY.search(config.model_id) else "chat")
    return (OpenAIResponses if api == "responses" else OpenAIChat)(replace(config, api=api))


def compatible(config: Config) -> HttpProvider:
    return (Responses if config.api == "responses" else Compatible)(config)
