"""The configurations that stand for a promptfoo file's providers and prompts."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ownbench.exchange.promptfoo_tests.losses import CannotCarry, Losses
from ownbench.exchange.promptfoo_tests.references import References, listed
from ownbench.validation import Section, as_data, as_text, place_of
from ownbench.writing import file_names

_PROVIDER = re.compile(
    r"(?P<provider>openai|anthropic|google|openrouter|ollama):(?:(?P<api>chat|responses|messages):)?"
    r"(?!(?:completion|assistant|embeddings?|image|realtime|moderation|live|codex[\w-]*|claude-agent-sdk)\b)"
    r"(?P<model>[\w./:@-]+)"
)
_SETTINGS = {
    "temperature": "temperature",
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("maxOutputTokens", "num_predict"), "max_tokens"),
    "reasoning_effort": "effort",
    "apiBaseUrl": "base_url",
    "apiKeyEnvar": "api_key_env",
}
_IN_THE_BODY = ("top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:/\[\]-]+")


def configurations(
    config: Section, variants: Mapping[str, Mapping[str, str]], references: References, losses: Losses
) -> dict[str, dict[str, Any]]:
    """One for each provider and each of the `variants`, which are the keys that stand for a prompt."""
    key = "providers" if "providers" in config else "targets"
    models: list[tuple[str, dict[str, Any]]] = []
    for number, entry in enumerate(listed(config.get(key)), 1):
        with losses.noting(config.place_of(key), f"provider {number}"):
            for each in references.followed(entry, config.place_of(key)):
                models.append(_model(each, config.place_of(key), losses))
    if variants and not models:
        models = [("", {"model": "PROVIDER/MODEL"})]
    prompts = (variants or {"": {}}).items()
    pairs = [(f"{name} {label}", {**model, **keys}) for name, model in models for label, keys in prompts]
    return dict(zip(distinct([name for name, _ in pairs]), (keys for _, keys in pairs), strict=True))


def distinct(labels: Sequence[str]) -> list[str]:
    """Plain names, with those that repeat numbered."""
    uses: dict[str, int] = {}
    names = []
    for name in (file_names([label])[label] for label in labels):
        uses[name] = uses.get(name, 0) + 1
        names.append(name if uses[name] == 1 else f"{name}--{uses[name]}")
    return names


def _model(entry: Any, outer: str, losses: Losses) -> tuple[str, dict[str, Any]]:
    place = place_of(entry, fallback=outer) if isinstance(entry, Mapping) else outer
    keys = as_data(entry) if isinstance(entry, Mapping) else {"id": entry}
    if "id" not in keys and len(keys) == 1 and isinstance(inner := next(iter(keys.values())), dict):
        keys = inner | {"id": next(iter(keys))}
    if not (found := _PROVIDER.fullmatch(as_text(keys.get("id")))):
        raise CannotCarry("no provider here matches it; see docs/providers.md and docs/agents.md")
    model: dict[str, Any] = {"model": f"{found['provider']}/{found['model']}"}
    settings = keys.get("config")
    others = [key for key in ("transform", "prompts") if key in keys]
    for key, value in settings.items() if isinstance(settings, dict) else ():
        if key in _IN_THE_BODY and found["provider"] in ("openai", "openrouter"):
            model.setdefault("extra_body", {})[key] = value
        elif key in _SETTINGS and _is_plain(key, as_text(value)):
            model[_SETTINGS[key]] = value
        else:
            others.append(key)
    if found["provider"] == "openai" and "base_url" in model:
        model["model"] = f"openai-compatible/{found['model']}"
        model.setdefault("api_key_env", "OPENAI_API_KEY")
    if found["provider"] == "openai" and found["api"]:
        model["api"] = found["api"]
    if others:
        losses.add(place, f"part of {found[0]} ({', '.join(others)})", "no setting here is known to match")
    return as_text(keys.get("label") or found["model"]), model


def _is_plain(key: str, value: str) -> bool:
    """An address with a user or a query may hold a key, which is never printed."""
    return bool(_PLAIN_ADDRESS.fullmatch(value)) if key == "apiBaseUrl" else "{{" not in value
