"""The fields of an Inspect log that are read."""

from datetime import datetime
from typing import Any

from msgspec import field

from ownbench.records import Natural, Record, Usage

_SPREADS = ("stderr", "std", "var", "bootstrap_stderr")


class Tokens(Record, frozen=True):
    input_tokens: Natural = 0
    """Without the cached ones."""
    output_tokens: Natural = 0
    input_tokens_cache_read: Natural | None = None
    input_tokens_cache_write: Natural | None = None
    reasoning_tokens: Natural | None = None
    total_cost: float | None = None

    def usage(self) -> Usage:
        read, written = self.input_tokens_cache_read or 0, self.input_tokens_cache_write or 0
        return Usage(self.input_tokens, self.output_tokens, read, written, 0, self.reasoning_tokens or 0)


class Score(Record, frozen=True):
    value: Any = None
    answer: str | None = None
    explanation: str | None = None


class Reply(Record, frozen=True):
    message: Any = None
    stop_reason: str | None = None


class Output(Record, frozen=True):
    completion: str = ""
    choices: tuple[Reply, ...] = ()


class Failure(Record, frozen=True):
    message: str = ""


class Sample(Record, frozen=True):
    id: str | int
    epoch: int = 1
    input: Any = None
    target: str | list[str] = ""
    output: Output = Output()
    scores: dict[str, Score] | None = None
    metadata: dict[str, Any] | None = None
    model_usage: dict[str, Tokens] = field(default_factory=dict)
    error: Failure | None = None
    total_time: float | None = None
    working_time: float | None = None
    """Without waiting on rate limits."""
    completed_at: datetime | None = None


class Dataset(Record, frozen=True):
    sample_ids: list[str | int] | None = None


class Limits(Record, frozen=True):
    epochs: int | None = None


class Spec(Record, frozen=True):
    task: str
    model: str
    created: str = ""
    solver: str | None = None
    task_args: dict[str, Any] = field(default_factory=dict)
    model_generate_config: dict[str, Any] | None = None
    dataset: Dataset = Dataset()
    config: Limits = Limits()


class Plan(Record, frozen=True):
    config: dict[str, Any] | None = None


class Metric(Record, frozen=True):
    value: Any = None


class Summary(Record, frozen=True):
    name: str
    scorer: str | None = None
    reducer: str | None = None
    metrics: dict[str, Metric] | None = None


class Headline(Record, frozen=True):
    score: str | None = None


class Results(Record, frozen=True):
    scores: tuple[Summary, ...] = ()
    headline: Headline | None = None


class Header(Record, frozen=True):
    eval: Spec
    status: str = "started"
    plan: Plan = Plan()
    results: Results | None = None

    @property
    def generation(self) -> dict[str, Any]:
        return (self.eval.model_generate_config or {}) | (self.plan.config or {})

    def reported(self) -> dict[str, tuple[Any, str | None]]:
        """Inspect's own figure for each metric, its headline first, and how it joined the epochs."""
        results, found = self.results or Results(), dict[str, tuple[Any, str | None]]()
        headline = results.headline and results.headline.score
        for each in sorted(results.scores, key=lambda each: each.name != headline):
            metrics = each.metrics or {}
            names = [
                name for name in ("accuracy", "mean", *metrics) if name in metrics and name not in _SPREADS
            ]
            name = each.name if each.scorer in (None, each.name) else f"{each.scorer}.{each.name}"
            found.setdefault(name, (metrics[names[0]].value if names else None, each.reducer))
        return found


class WholeLog(Header, frozen=True):
    samples: tuple[Sample, ...] | None = None
