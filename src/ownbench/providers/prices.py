"""List prices, from the copy that ships inside genai-prices."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from ownbench.records import Price

_RATES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


@cache
def listed_price(provider_id: str, model_id: str) -> Price | None:
    """Today's price. The list takes a moment to load, so this runs once for a configuration."""
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, model = get_snapshot().find_provider_model(model_id, None, provider_id, None)
    except LookupError:
        return None
    prices = model.get_prices(datetime.now(UTC))
    rates = {name: rate for name in _RATES if (rate := getattr(prices, f"{name}_mtok", None)) is not None}
    if "input" not in rates or "output" not in rates:
        return None
    starts = sorted({tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())})
    tiers = tuple(Price(**_above(start, rates), above=start) for start in starts)
    return Price(**_above(0, rates), tiers=tiers, listed=True)


def _above(tokens: int, rates: dict[str, Any]) -> dict[str, Any]:
    def pick(rate: Any) -> float:
        reached = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= tokens]
        return float(reached[-1] if reached else getattr(rate, "base", rate))

    return {name: pick(rate) for name, rate in rates.items()}
