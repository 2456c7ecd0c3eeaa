"""What litellm knows of a model, read from the list that ships inside it. Importing it takes seconds."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ownbench.providers.documents import Json
from ownbench.records import Price

_RATES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
_TIER = re.compile(r"input_cost_per_token_above_(\d+)k_tokens")


@cache
def listing(route: str) -> Json:
    """Empty if the route is unknown. Another service's entry for the same model is never used."""
    spec = find_spec("litellm")
    if spec is None or spec.origin is None:
        return {}
    try:
        listed = json.loads(
            Path(spec.origin).with_name("model_prices_and_context_window_backup.json").read_bytes()
        )
    except OSError:
        return {}
    service, _, model = route.partition("/")
    bare = listed.get(re.sub(r"^(converse|invoke)/", "", model), {})
    own = re.fullmatch(rf"{re.escape(service)}(_converse|_chat|-.+)?", bare.get("litellm_provider", ""))
    return listed.get(route) or (bare if own else {})


def listed_price(route: str) -> Price | None:
    entry = listing(route)
    rates = _rates(entry, "")
    if not rates.get("input") or not rates.get("output"):  # the list has 0 for prices that it lacks
        return None
    starts = sorted(int(found[1]) for key in entry if (found := _TIER.fullmatch(key)))
    tiers = (
        Price(**rates | _rates(entry, f"_above_{start}k_tokens"), above=start * 1000) for start in starts
    )
    return Price(**rates, tiers=tuple(tiers), listed=True)


def _rates(entry: Json, suffix: str) -> dict[str, Any]:
    found = {name: entry.get(key + suffix) for name, key in _RATES.items()}
    return {name: round(rate * 1e6, 9) for name, rate in found.items() if rate}
