"""What a run would do and cost, without doing it."""

from statistics import fmean

from ownbench.analysis import Column, Part, cost
from ownbench.harnesses import HARNESSES, prompt_for
from ownbench.providers import provider_for, showing
from ownbench.providers.weighing import Weight
from ownbench.records import Config, Price, Usage
from ownbench.running.planner import Order, manifest, stored_results
from ownbench.running.work import to_ask, to_grade
from ownbench.store import Store

_BYTES_PER_TOKEN = 4
_REQUEST_BYTES = 300
_JUDGE_PROMPT_TOKENS = 200
# Guesses at a reply's length, for a configuration with no trials to go by.
_PLAIN_REPLY_TOKENS = 400
_REASONED_REPLY_TOKENS = 2000


class Line(Part, frozen=True, kw_only=True):
    name: str
    trials: int
    """Those still to be asked for."""
    reused: int
    estimated_cost_usd: float | None
    worst_cost_usd: float | None
    """If every reply ran to its token limit. Retries are not in it."""
    output_tokens: int
    """The length of a reply that the estimate assumes."""
    measured: bool
    """Whether that length comes from earlier trials rather than from a guess."""


class Estimate(Part, frozen=True, kw_only=True):
    suite: str
    tasks: int
    attempts: int
    trials: int
    configs: list[Line]
    judge_calls: int
    judge_cost_usd: float | None
    estimated_cost_usd: float | None
    """For everything, the judge included. `None` if any price is unknown."""
    notes: list[str]


def estimate(store: Store, order: Order) -> Estimate:
    run = manifest(store, order)
    results = stored_results(store, run, order.suite)
    asking = {column.config.name: column for column in to_ask(results)}
    lines = [_line(column, column.config.name in asking) for column in results.columns]
    judged = [each.task for each in to_grade(results, rejudge=False) if each.task.judged]
    judged += [
        cell.task
        for column in asking.values()
        for cell in column.cells
        if cell.task.judged and not column.config.is_baseline
        for _ in cell.unasked()
    ]
    judge_cost: float | None = 0.0
    if judged and run.judge:
        read = fmean(len(task.prompt) + len(task.answer or "") for task in judged) / _BYTES_PER_TOKEN
        written = _REASONED_REPLY_TOKENS if run.judge.config.effort else 10
        usage = Usage(round(read) + _JUDGE_PROMPT_TOKENS + _PLAIN_REPLY_TOKENS, written)
        price = run.judge.config.price
        judge_cost = price.cost(usage) * len(judged) if price else None
    costs = [judge_cost, *(line.estimated_cost_usd for line in lines)]
    return Estimate(
        suite=order.suite.info.name,
        tasks=len(order.tasks),
        attempts=order.attempts,
        trials=sum(line.trials for line in lines),
        configs=lines,
        judge_calls=len(judged),
        judge_cost_usd=judge_cost,
        estimated_cost_usd=None if None in costs else sum(filter(None, costs), 0.0),
        notes=list(run.warnings),
    )


def _line(column: Column, asks: bool) -> Line:
    config = column.config
    earlier = [result.usage.output for result in column.attempts if result.usage]
    guess = _REASONED_REPLY_TOKENS if config.effort not in (None, "none") else _PLAIN_REPLY_TOKENS
    output = round(fmean(earlier)) if earlier else guess
    likely: float | None = None
    worst: float | None = None
    if not asks or config.is_baseline:
        likely = worst = 0.0
    elif HARNESSES[config.harness].is_agent:
        # An agent's cost has no bound, and only its earlier trials can hint at it.
        paid = [each for result in column.attempts if (each := cost(result, config)) is not None]
        likely = fmean(paid) * column.unasked if paid else None
    elif config.price:
        likely, worst = _costs(column, config, config.price, output)
    return Line(
        name=config.name,
        trials=column.unasked if asks else 0,
        reused=len(column.attempts),
        estimated_cost_usd=likely,
        worst_cost_usd=worst,
        output_tokens=output,
        measured=bool(earlier),
    )


def _costs(column: Column, config: Config, price: Price, output: int) -> tuple[float, float]:
    likely = worst = 0.0
    for cell in column.cells:
        prompt, trials = prompt_for(cell.task, config), len(cell.unasked())
        size = sum(
            len(text.encode()) for text in (prompt.system or "", *(turn.content for turn in prompt.messages))
        )
        weight = Weight.of(size, [], None)
        if prompt.files and config.model:
            plan = showing.planned(prompt, provider_for(config))
            weight = Weight.of(size + plan.text_bytes, plan.sizes, plan.sight)
        likely += trials * price.cost(Usage(weight.likely + 10, min(output, prompt.max_tokens)))
        worst += trials * price.worst_case(weight.most + _REQUEST_BYTES, prompt.max_tokens)
    return likely, worst
