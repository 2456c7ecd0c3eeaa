"""One run, from its order to its report."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Protocol

from msgspec.structs import replace

from ownbench.analysis import Column, Report, Results, leaderboard
from ownbench.errors import InputError
from ownbench.graders import Tools
from ownbench.harnesses import HARNESSES, Harness, Services
from ownbench.providers import Client, ClientPool
from ownbench.records import Config, Ending, Run, digest
from ownbench.running.planner import Order, manifest, stored_results
from ownbench.running.recorder import Recorder
from ownbench.running.scheduler import Progress, Scheduler
from ownbench.running.work import Ungraded, distinct, to_ask, to_grade
from ownbench.store import Store

# These are billed beyond the tokens' price, so a request's worst case cannot be known.
_UNMETERED_EXTRAS = ("tools", "plugins", "web_search_options", "service_tier", "speed")


class Watcher(Protocol):
    def warn(self, warning: str) -> None: ...

    def progress(self, progress: Progress) -> None: ...


async def carry_out(store: Store, order: Order, watcher: Watcher) -> Report:
    """Everything that can be refused is refused before the first request."""
    with _alone(store, order):
        run = manifest(store, order)
        clients = ClientPool(order.budget, order.concurrency)
        async with contextlib.aclosing(clients):
            results = await _work(store, order, run, clients, watcher)
    return leaderboard(results, warnings=run.warnings)


@contextlib.contextmanager
def _alone(store: Store, order: Order) -> Iterator[None]:
    """Two runs of one configuration on one suite would each pay for the same trials."""
    with contextlib.ExitStack() as claims:
        for fingerprint, config in {config.fingerprint(): config for config in order.configs}.items():
            if not claims.enter_context(store.claim(digest((order.suite.info.name, fingerprint)))):
                raise InputError(
                    f"{config.name} is already running on this suite. Wait for that run, or end it."
                )
        yield


async def _work(store: Store, order: Order, run: Run, clients: ClientPool, watcher: Watcher) -> Results:
    before = stored_results(store, run, order.suite)
    columns, backlog = to_ask(before), to_grade(before, rejudge=order.rejudge)
    services = Services(clients, order.systems, order.concurrency)
    harnesses = {column.config.name: _harness(column.config, services, order) for column in columns}
    judge = _judge(run, columns, backlog, clients)
    reused = [
        result.finished
        for column in distinct(before.columns)
        for cell in column.cells
        for result in cell.attempts
    ]
    del before

    for warning in run.warnings:
        watcher.warn(warning)
    store.runs.start(run, order.suite.tasks)
    recorder = Recorder(store, run)
    scheduler = Scheduler(store, recorder, harnesses, Tools(judge, order.graders), clients.ledger)
    interrupted = True
    try:
        await scheduler.work(columns, backlog, watcher.progress)
        interrupted = False
    finally:
        del columns, backlog
        after = stored_results(store, run, order.suite)
        unfinished = tuple(
            each.config.name for each in after.columns if any(cell.missing for cell in each.cells)
        )
        ending = Ending(
            finished=datetime.now(UTC),
            status="interrupted" if interrupted else "incomplete" if unfinished else "complete",
            new_trials=recorder.new_trials,
            reused_trials=len(reused),
            oldest_reused=datetime.fromtimestamp(min(reused), UTC) if reused else None,
            spend=clients.ledger.spend(),
            uncovered_usd=clients.ledger.refused,
            unfinished=unfinished,
            stopped=scheduler.stopped | ({"The judge": judge.stopped} if judge and judge.stopped else {}),
        )
        used = [
            result.trial
            for column in distinct(after.columns)
            for cell in column.cells
            for result in cell.attempts
        ]
        store.runs.end(run.id, ending, used)
    return replace(after, run=replace(run, ending=ending))


def _harness(config: Config, services: Services, order: Order) -> Harness:
    if order.budget is not None and not config.is_baseline:
        _require_metering(config)
    try:
        return HARNESSES[config.harness](config, services)
    except InputError as error:
        raise error.at(config.name) from None


def _judge(
    run: Run, columns: Sequence[Column], backlog: Sequence[Ungraded], clients: ClientPool
) -> Client | None:
    to_be_asked = (cell.task for column in columns for cell in column.cells if cell.unasked())
    if not run.judge or not any(task.judged for task in (*to_be_asked, *(each.task for each in backlog))):
        return None
    if run.budget_usd is not None:
        _require_metering(run.judge.config)
    try:
        return clients.client(run.judge.config, judging=True)
    except InputError as error:
        raise error.at("the judge") from None


def _require_metering(config: Config) -> None:
    if config.model is None:
        raise InputError("--budget cannot see what this spends. Run it without a budget.", config.name)
    if config.price is None:
        mend = "Give one in ownbench.yaml, as price: {input: 0.2, output: 0.6} in USD a million tokens."
        raise InputError(f"--budget needs a price, and none is known for {config.model}. {mend}", config.name)
    if extras := [key for key in _UNMETERED_EXTRAS if key in (config.extra_body or {})]:
        problem = f'--budget cannot bound what "{extras[0]}" in extra_body costs. Remove one of the two.'
        raise InputError(problem, config.name)
