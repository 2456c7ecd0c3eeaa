"""Costs are right or unknown, and the budget holds."""

import asyncio
import random
from collections import Counter

import genai_prices
import pytest

from ownbench.providers import Ledger
from ownbench.providers.prices import listed_price
from ownbench.records import Price, Usage
from tests.support import wire
from tests.support.project import add_up, sums
from tests.support.server import Answer, Raw, failure

PRICE = {"input": 3, "output": 15, "cache_write": 3.75, "cache_read": 0.3}
WHOLE = wire.chat(Answer("1"), "m", stream=False)


@pytest.fixture
def one_trial(project, server):
    def run(reply, *arguments, **keys):
        server.reply_with(*reply if isinstance(reply, list) else [reply])
        project.configure(a=server.config(**keys))
        project.write("suite.yaml", sums(1))
        report = project.json("run", "suite.yaml", *arguments)
        return report["configs"][0], report["ending"]["spend"]

    return run


def test_cache_writes_are_billed_at_their_own_rate(one_trial, stream):
    answer = Answer("1", input=3, cache_write=12_304, output=550)
    standing, spend = one_trial(answer, model="anthropic/claude-sonnet-4-6", price=PRICE, stream=stream)
    assert standing["cost_usd"] == spend["models_usd"] == pytest.approx(0.054399)


def test_token_buckets_are_disjoint_under_every_protocol(ask, server, protocol, stream):
    server.reply_with(Answer(input=1000, cache_read=10_000, output=500, reasoning=400))
    assert ask(price=PRICE, stream=stream, **protocol).cost_usd == pytest.approx(0.003 + 0.003 + 0.0075)


@pytest.mark.parametrize("prompt", [5000, 200_000, 200_001, 400_000])
@pytest.mark.parametrize(
    ("provider", "model"),
    [("anthropic", "claude-sonnet-4-5"), ("openai", "gpt-5.4"), ("google", "gemini-3.1-pro-preview")],
)
def test_list_prices_agree_with_their_source_in_every_tier(provider, model, prompt):
    counts = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=1000, output_tokens=700)
    expected = genai_prices.calc_price(counts, model, provider_id=provider).total_price
    usage = Usage(input=prompt - 1000, cache_read=1000, output=700)
    assert listed_price(provider, model).cost(usage) == pytest.approx(float(expected))


def test_the_worst_case_covers_the_dearest_way_to_cache():
    price = Price(3, 15, cache_write=3.75, cache_write_1h=6)
    assert price.worst_case(1000, 10) == price.cost(Usage(output=10, cache_write=1000, cache_write_1h=1000))


def test_an_unknown_price_is_never_shown_as_zero(project, one_trial):
    standing, spend = one_trial("1", model="openai/not-on-any-list")
    assert (standing["cost_usd"], standing["cost_per_pass_usd"], spend["unpriced_requests"]) == (
        None,
        None,
        1,
    )
    assert "$0" not in project.cli("report").stdout


@pytest.mark.parametrize(("model", "cost"), [("ollama/qwen3:8b", 0), ("ollama/gpt-oss:120b-cloud", None)])
def test_ollama_is_free_only_on_this_machine(one_trial, model, cost):
    assert one_trial("1", model=model)[0]["cost_usd"] == cost


@pytest.mark.parametrize(
    "usage",
    [
        None,
        {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        {"prompt_tokens": 10},
        {"prompt_tokens": -1, "completion_tokens": -1},
        {"prompt_tokens": 10**30, "completion_tokens": 1},
    ],
)
def test_usage_that_cannot_be_true_is_lost_and_charged_at_its_worst(one_trial, usage):
    standing, spend = one_trial(Raw(WHOLE | {"usage": usage}), price=PRICE)
    assert (standing["score"], standing["cost_usd"], standing["unmetered"]) == (1, None, 1)
    assert spend["unconfirmed_usd"] > 8196 * 15 / 1e6


def test_a_reply_that_cannot_be_read_is_still_paid_for(one_trial):
    standing, spend = one_trial([Raw(WHOLE | {"choices": []}), failure(500), "1"], price=PRICE)
    assert standing["cost_usd"] == spend["models_usd"] == pytest.approx(2 * (10 * 3 + 5 * 15) / 1e6)
    assert spend["unconfirmed_usd"] == 0


def test_a_failed_try_does_not_pass_for_the_cost_of_an_unmetered_answer(one_trial):
    standing, _ = one_trial([Raw(WHOLE | {"choices": []}), Raw(WHOLE | {"usage": None})], price=PRICE)
    assert (standing["cost_usd"], standing["unmetered"]) == (None, 1)


@pytest.mark.parametrize(("status", "cost"), [(400, 0), (200, None)])
def test_a_blocked_prompt_is_free_only_if_it_was_turned_away_at_the_door(one_trial, status, cost):
    standing, _ = one_trial(failure(status, code="content_filter"), price=PRICE)
    assert (standing["refused"], standing["cost_usd"]) == (1, cost)


@pytest.mark.parametrize(
    ("billed", "cost"),
    [
        ({"cost": 0.5, "cost_details": {"upstream_inference_cost": 0.5}}, 0.5),
        ({"cost": 0.025, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, 0.525),
        ({"cost": -1}, 0.000105),
        ({"cost": float("nan")}, 0.000105),
    ],
)
def test_what_openrouter_billed_outranks_the_price(one_trial, billed, cost):
    standing, _ = one_trial(
        Raw(WHOLE | {"usage": WHOLE["usage"] | billed}), model="openrouter/a/b", price=PRICE
    )
    assert standing["cost_usd"] == pytest.approx(cost)


@pytest.mark.parametrize("unpriced", ["a", "j"])
def test_a_budget_is_refused_without_a_known_price(project, server, unpriced):
    configs = {name: server.config(price=None if name == unpriced else PRICE) for name in "aj"}
    project.configure(judge="j", **configs)
    project.write("suite.yaml", sums(1, grader="judge"))
    assert f"{unpriced}: --budget needs a price" in project.refusal(
        "run", "suite.yaml", "-c", "a", "--budget", 1
    )
    assert not server.requests


@pytest.mark.parametrize("seed", range(3))
def test_the_budget_holds_when_every_request_costs_all_that_it_can(project, server, seed):
    chance, bills = random.Random(seed), []

    async def script(request):
        kind = chance.choice(["answer"] * 5 + ["throttled", "cut", "unreadable", "uncounted", "slow"])
        if kind == "throttled":
            return failure(429)
        read = sum(len(turn["content"]) for turn in request.body["messages"])
        answer = Answer("PASS", input=read, output=request.body["max_tokens"])
        bills.append((request.model, (answer.input * 3 + answer.output * 15) / 1e6))
        await asyncio.sleep(30 if (kind, request.model) == ("slow", "b") else chance.random() / 100)
        whole = wire.chat(answer, "m", stream=False)
        odd = {"cut": "data: {", "unreadable": whole | {"choices": []}, "uncounted": whole | {"usage": None}}
        return Raw(odd[kind]) if kind in odd else answer

    server.script = script
    keys = {"price": PRICE, "max_tokens": 1000}
    timeouts = {"a": None, "b": 0.3, "j": None}
    project.configure(
        judge="j",
        **{
            name: server.config(f"openai-compatible/{name}", timeout=timeouts[name], **keys) for name in "abj"
        },
    )
    project.write("suite.yaml", sums(100, grader="judge"))
    report = project.json(
        "run", "suite.yaml", "-c", "a", "-c", "b", "--budget", 3, "--concurrency", 64, status=3
    )
    spend = report["ending"]["spend"]
    charged = spend["models_usd"] + spend["judge_usd"] + spend["unconfirmed_usd"]
    assert sum(bill for _, bill in bills) <= charged + 1e-9
    assert 2.9 < charged <= 3
    assert "j" in dict(bills)


def test_a_run_cut_short_is_paired_although_one_endpoint_is_slow_and_flaky(project, server):
    tries = Counter()

    async def script(request):
        tries[request.model, request.prompt] += 1
        if request.model == "slow":
            await asyncio.sleep(0.02)
            if tries[request.model, request.prompt] == 1:
                return failure(500)
        return Answer(add_up(request), output=1000)

    server.script = script
    keys = {"price": PRICE, "max_tokens": 1000}
    slow = server.config("openai-compatible/slow", base_url=f"{server.url}/other", **keys)
    project.configure(quick=server.config(**keys), slow=slow)
    project.write("suite.yaml", sums(40))
    assert (
        "The next request could cost" in project.cli("run", "suite.yaml", "--budget", 0.31, status=3).stdout
    )
    done = {(line["config"], line["task"]) for line in project.exported() if line["outcome"] == "ok"}
    assert done == {(name, f"q{n}") for name in ("quick", "slow") for n in range(10)}


def test_a_budget_too_small_for_one_request_sends_nothing(project, server):
    project.configure(a=server.config(price=PRICE))
    project.write("suite.yaml", sums(2))
    assert "lower max_tokens" in " ".join(
        project.cli("run", "suite.yaml", "--budget", 0.1, status=3).stdout.split()
    )
    assert not server.requests


def test_a_reservation_waits_for_money_that_may_come_back():
    async def reserving():
        ledger = Ledger(1.0)
        await ledger.reserve(0.8, finishing=False)
        waiting = asyncio.create_task(ledger.reserve(0.8, finishing=False))
        await asyncio.sleep(0)
        waited = not waiting.done()
        ledger.charge(0.8, 0.1, judging=False)
        return waited, await waiting

    assert asyncio.run(reserving()) == (True, True)
