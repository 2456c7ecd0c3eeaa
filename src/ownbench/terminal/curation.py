"""What `mine` and `check` print."""

import os
import time

from ownbench.analysis.formats import dollars
from ownbench.curation.checking import Check, TaskCheck
from ownbench.curation.mining import Mined, Mining, Rejected
from ownbench.sandbox import shortened
from ownbench.terminal.screen import Screen
from ownbench.text import counted, excerpt

_SHOWN_LOG = 1500
_SECONDS_BETWEEN_LINES = 2


class MiningProgress:
    def __init__(self, limit: int | None, *, shown: bool) -> None:
        self._screen = Screen(stderr=True) if shown else None
        self._of = f"/{limit}" if limit else ""
        self._proven = 0

    def begin(self, candidates: int) -> None:
        if self._screen:
            found = counted(candidates, "candidate")
            self._screen.line(f"{found} to prove, newest first. The first setup takes longest.", "dim")

    def done(self, result: Mined | Rejected) -> None:
        self._proven += isinstance(result, Mined)
        if self._screen:
            what = "dropped" if isinstance(result, Rejected) else "proven" if result.new else "already mined"
            self._screen.line(f"[{self._proven}{self._of}] {result.date} {result.commit[:7]} {what}", "dim")


class CheckProgress:
    def __init__(self, total: int, *, shown: bool) -> None:
        self._screen = Screen(stderr=True) if shown else None
        self._total = total
        self._done = 0
        self._last_line = time.monotonic()

    def __call__(self, _: TaskCheck) -> None:
        self._done += 1
        if self._screen and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._screen.line(f"{self._done:,}/{self._total:,} tasks checked", "dim")


def print_mining(mining: Mining, out: str | None) -> None:
    screen = Screen()
    for each in mining.rejected:
        screen.line(f"dropped  {each.commit[:7]} {excerpt(each.subject, 60)}: {each.reason}")
    for task in mining.tasks:
        remark = " (the prompt needs editing)" if task.needs_editing else ""
        screen.line(f"{'wrote' if task.new else 'kept ':<8} {os.path.relpath(task.file)}{remark}")
    if not mining.tasks and (log := next((each.log for each in mining.rejected if each.log), None)):
        screen.section("The first log", shortened(log, _SHOWN_LOG).rstrip())
    others = "".join(
        f"\nPassed over: {count:,}, where {reason}." for reason, count in mining.passed_over.items()
    )
    screen.line()
    screen.line(
        f"{counted(len(mining.tasks), 'task')} proven and {len(mining.rejected):,} dropped, of "
        f"{counted(mining.candidates, 'candidate')} among {counted(mining.changes, 'change')}.{others}",
        "bold",
    )
    if spend := mining.spend:
        is_known = not (spend.unpriced_requests or spend.unconfirmed_usd)
        screen.line(f"The writer's cost: {dollars(spend.models_usd if is_known else None)}")
    for note in mining.notes:
        screen.note(f"• {note}")
    if mining.tasks:
        screen.line(f"Read each prompt, then: ownbench run {f'{out} ' if out else ''}-c reference -c nothing")


def print_check(check: Check) -> None:
    screen = Screen()
    for task in check.tasks:
        for problem in task.problems:
            screen.line(f"{task.place}: {task.id}: {problem}", "red")
        for warning in task.warnings:
            screen.line(f"{task.place}: {task.id}: warning: {warning}", "yellow")
    if first := next((task for task in check.tasks if task.log), None):
        screen.section(
            f"The log of {first.id} (--json has every task's)",
            shortened(first.log or "", _SHOWN_LOG).rstrip(),
        )
    sound = sum(task.ok for task in check.tasks)
    screen.line(f"{sound:,} of {counted(len(check.tasks), 'task')} sound.", "bold")
