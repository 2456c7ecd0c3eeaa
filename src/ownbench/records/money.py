"""Tokens, and what they cost."""

from collections.abc import Sequence

from ownbench.records.base import Amount, Natural, Record

_MILLION = 1_000_000


class Usage(Record, frozen=True):
    """The first four counts are disjoint, whatever the provider's own habit."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher rate."""
    reasoning: int = 0
    """The part of `output` that was spent thinking."""
    billed_usd: float | None = None
    """What the provider says that it charged."""

    def __add__(self, other: "Usage") -> "Usage":
        billed = None
        if self.billed_usd is not None and other.billed_usd is not None:
            billed = self.billed_usd + other.billed_usd
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.cache_write_1h + other.cache_write_1h,
            self.reasoning + other.reasoning,
            billed,
        )

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class Price(Record, frozen=True):
    """USD for a million tokens. A cache rate that is not given is the input rate."""

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    cache_write_1h: Amount | None = None
    above: Natural = 0
    """For a tier: it prices the whole of a request whose prompt has more tokens than this."""
    tiers: "tuple[Price, ...]" = ()
    listed: bool = False
    """From the price list rather than from the user."""

    @property
    def is_free(self) -> bool:
        return self.worst_case(1, 1) == 0

    def cost(self, usage: Usage) -> float:
        """The cost of one request."""
        rates = self._tier(usage.prompt)
        read, write, write_1h = rates._cache_rates()
        return (
            usage.input * rates.input
            + usage.output * rates.output
            + usage.cache_read * read
            + (usage.cache_write - usage.cache_write_1h) * write
            + usage.cache_write_1h * write_1h
        ) / _MILLION

    def worst_case(self, prompt_tokens: int, output_tokens: int) -> float:
        """The most that a request can cost, however its prompt is cached."""
        rates = self._tier(prompt_tokens)
        dearest = max(rates.input, *rates._cache_rates())
        return (prompt_tokens * dearest + output_tokens * rates.output) / _MILLION

    def _tier(self, prompt_tokens: int) -> "Price":
        reached = [tier for tier in self.tiers if prompt_tokens > tier.above]
        return max(reached, key=lambda tier: tier.above) if reached else self

    def _cache_rates(self) -> tuple[float, float, float]:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        return read, write, write if self.cache_write_1h is None else self.cache_write_1h


FREE = Price(0, 0, listed=True)


def cost_of(usage: Usage | None, price: Price | None) -> float | None:
    """What the provider billed, or else what the price makes of the tokens. `None` is unknown."""
    if usage is not None and usage.billed_usd is not None:
        return usage.billed_usd
    if price is None:
        return None
    if usage is None:
        return 0.0 if price.is_free else None
    return price.cost(usage)


def total_cost(costs: Sequence[float | None]) -> float | None:
    """Unknown if any part is."""
    return None if None in costs else sum(filter(None, costs), 0.0)
