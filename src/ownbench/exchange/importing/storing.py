"""Turning outside trials into a run, with its tasks, trials and grades."""

import hashlib
import math
from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
import numpy as np

from ownbench.exchange.importing.batch import Batch
from ownbench.exchange.importing.matching import HELD
from ownbench.exchange.importing.protocol import OutsideTrial
from ownbench.exchange.importing.suite import Placing
from ownbench.records import (
    IMPORTED,
    Ending,
    Entrant,
    Grade,
    Outcome,
    Run,
    Spend,
    SuiteInfo,
    Task,
    Transcript,
    Trial,
    Verdict,
    digest,
    new_id,
)
from ownbench.store import Store
from ownbench.version import VERSION

_encode = msgspec.msgpack.Encoder().encode
_NO_SCORE = "the file gives no score"


def store_run(
    store: Store, suite: str, tasks: Sequence[Task], batch: Batch, placings: Sequence[Placing]
) -> Run:
    numbers = np.full(len(batch.rows), HELD)
    for each in placings:
        numbers[each.rows] = each.numbers
    attempts = max((_most_attempts(batch, each) for each in placings), default=1)
    run = _start(store, suite, tasks, [each.entrant for each in placings], attempts, batch)
    by_name = {each.config.name: each for each in run.entrants}
    entrants, start = [by_name.get(each.name) for each in batch.configs], 0
    for chunk in batch.trials() if (numbers != HELD).any() else ():
        part = slice(start, start := start + len(chunk))
        figures = batch.rows[["config", "task", "finished"]][part].tolist()
        trials, grades = [], []
        for outside, number, (config, task, when) in zip(chunk, numbers[part].tolist(), figures, strict=True):
            if number != HELD and (entrant := entrants[int(config)]):
                trial = _trial(run, entrant, batch.tasks[int(task)].id, number, when, outside)
                trials.append((trial, Transcript(output=outside.output, by_hand=outside.by_hand)))
                if outside.score is not None:
                    grades.append(
                        Grade(IMPORTED, trial.id, IMPORTED, IMPORTED, trial.finished, _verdict(outside))
                    )
        store.trials.add(trials, grades)
    _end(store, run, int((numbers != HELD).sum()), sum(each.matched for each in placings))
    return run


def store_tasks(store: Store, suite: str, tasks: Sequence[Task]) -> Run:
    """A run that only says which tasks an imported suite now has."""
    run = _start(store, suite, tasks, [], 1, None)
    _end(store, run, 0, 0)
    return run


def _start(
    store: Store,
    suite: str,
    tasks: Sequence[Task],
    entrants: list[Entrant],
    attempts: int,
    batch: Batch | None,
) -> Run:
    run = Run(
        id=new_id(),
        command="import",
        started=datetime.now(UTC),
        suite=SuiteInfo(name=suite, version=digest(tasks)[:12]),
        entrants=tuple(entrants),
        attempts=attempts,
        versions={"ownbench": VERSION},
        source=batch.name if batch else None,
        warnings=tuple(batch.notes) if batch else (),
    )
    store.runs.start(run, tasks)
    return run


def _end(store: Store, run: Run, new: int, reused: int) -> None:
    ending = Ending(
        finished=datetime.now(UTC),
        status="complete",
        new_trials=new,
        reused_trials=reused,
        oldest_reused=None,
        spend=Spend(),
        uncovered_usd=None,
        unfinished=(),
        stopped={},
    )
    store.runs.end(run.id, ending, None)


def _most_attempts(batch: Batch, placing: Placing) -> int:
    return int(np.bincount(batch.rows["task"][placing.rows].astype(np.int64)).max())


def _trial(run: Run, entrant: Entrant, task: str, attempt: int, when: float, outside: OutsideTrial) -> Trial:
    """Its id follows from its content, so that teammates who import one file do not double it by merging."""
    outcome, is_missing = outside.outcome, outside.score is None
    if outcome.counts == is_missing:
        outcome = Outcome.ERROR if is_missing else Outcome.OK
    content = entrant.identity, task, attempt, outside.score, outside.when, outside.seconds, outside.id
    return Trial(
        hashlib.blake2b(_encode(content), digest_size=8).hexdigest(),
        run.id,
        entrant.config.name,
        task,
        entrant.fingerprint,
        entrant.series,
        task,
        attempt,
        run.started.timestamp() if math.isnan(when) else when,
        outcome,
        outside.seconds,
        outside.usage,
        outside.cost_usd,
        None,
        None,
        (outside.reason or _NO_SCORE) if is_missing else None,
    )


def _verdict(outside: OutsideTrial) -> Verdict:
    details = {} if outside.tests is None else {"tests": outside.tests}
    if outside.rubric is not None:
        details |= {"rubric": outside.rubric, **(outside.about_rubric or {})}
    return Verdict(
        outside.score,
        outside.reason or "imported",
        outside.extracted,
        hard_fail=outside.hard_fail,
        details=details or None,
    )
