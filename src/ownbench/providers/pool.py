"""The clients of one run, which share a ledger and each endpoint's throttle."""

from collections.abc import Callable

from ownbench.plugins import Registry
from ownbench.providers.client import Client
from ownbench.providers.ledger import Ledger
from ownbench.providers.protocol import Provider
from ownbench.providers.throttle import Throttle
from ownbench.records import Config

PROVIDERS: Registry[Callable[[Config], Provider]] = Registry(
    "provider",
    "ownbench.providers",
    {
        "anthropic": "ownbench.providers.anthropic:Anthropic",
        "google": "ownbench.providers.gemini:Gemini",
        "litellm": "ownbench.providers.litellm:LiteLLM",
        "local": "ownbench.providers.local:Local",
        "ollama": "ownbench.providers.ollama:Ollama",
        "openai": "ownbench.providers.openai:openai",
        "openai-compatible": "ownbench.providers.openai:compatible",
        "openrouter": "ownbench.providers.openrouter:OpenRouter",
    },
)


def provider_for(config: Config) -> Provider:
    return PROVIDERS[config.provider](config)


def protocols(config: Config) -> frozenset[str]:
    """Which of "chat", "responses", "anthropic" and "gemini" an agent may speak to this model."""
    return getattr(provider_for(config), "protocols", frozenset()) if config.model else frozenset()


class ClientPool:
    def __init__(self, budget: float | None = None, concurrency: int | None = None) -> None:
        self.ledger = Ledger(budget)
        self._concurrency = concurrency
        self._throttles: dict[str, Throttle] = {}
        self._providers: list[Provider] = []

    def client(self, config: Config, *, judging: bool = False) -> Client:
        """Raises `InputError` for a missing key. An endpoint's first configuration sets its concurrency."""
        provider = provider_for(config)
        provider.check()
        self._providers.append(provider)
        ceiling = self._concurrency or config.concurrency or provider.concurrency
        throttle = self._throttles.setdefault(provider.endpoint, Throttle(ceiling))
        return Client(provider, throttle, self.ledger, judging=judging)

    async def aclose(self) -> None:
        for provider in self._providers:
            await provider.close()
