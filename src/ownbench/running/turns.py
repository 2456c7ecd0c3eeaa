"""Pacing a run that may stop early: tasks in a shuffled order, and only a few ahead of the evidence."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from ownbench import stats
from ownbench.analysis import Column, Results
from ownbench.records import Task
from ownbench.running.work import Job, Ungraded

# What is under way at the stop is paid for and unused, so a high concurrency is reached by degrees.
_WIDEST_AT_FIRST = 16


class Turns:
    """A task is weighed once both sides are done with it and with every task before it."""

    def __init__(self, results: Results, backlog: Sequence[Ungraded], workers: int) -> None:
        """`workers` is how many trials can be under way at once."""
        tasks, order = results.columns[0].tasks, results.columns[0].stops[0].order
        self._turn = {tasks[position].id: turn for turn, position in enumerate(order.tolist())}
        self._shares = stats.shares(tasks.points[order])
        # Twice the tasks that keep every worker busy, so that one slow reply does not idle the rest.
        self._widest = max(1, math.ceil(workers / results.run.attempts))
        self._due = Counter(self._turn[each.task.id] for each in backlog)
        self._scores: dict[str, list[list[float]]] = {}
        regraded = {each.trial for each in backlog}
        for column in results.columns:
            scores = self._scores[column.config.name] = [[] for _ in order]
            for cell in column.cells:
                turn = self._turn[cell.task.id]
                self._due[turn] += len(cell.unasked())
                scores[turn] += [
                    each.score
                    for each in cell.attempts
                    if each.score is not None and each.trial not in regraded
                ]
        self._evidence = stats.Evidence()
        self._weighed = self._begun = 0
        self._is_over = False
        self._moved = asyncio.Event()
        self._weigh()

    def jobs(self, columns: Sequence[Column]) -> Iterator[Job]:
        due = [
            Job(column.entrant, cell, attempt)
            for column in columns
            for cell in column.cells
            for attempt in cell.unasked()
        ]
        return iter(sorted(due, key=lambda job: (self.turn(job.cell.task), job.attempt)))

    def turn(self, task: Task) -> int:
        return self._turn[task.id]

    async def admits(self, task: Task) -> bool:
        """Wait for a task's turn, and say whether it came. A task begun on one side is finished on both."""
        turn = self.turn(task)
        while not self._is_over and turn >= self._weighed + self._width:
            self._moved.clear()
            await self._moved.wait()
        if not self._is_over:
            self._begun = max(self._begun, turn + 1)
        return turn < self._begun

    def settle(self, ungraded: Ungraded, score: float | None) -> None:
        """With no `score`, the attempt or its grading failed."""
        turn = self.turn(ungraded.task)
        if score is not None:
            self._scores[ungraded.owner][turn].append(score)
        self._due[turn] -= 1
        self._weigh()

    def end(self) -> None:
        """Begin no more tasks."""
        self._is_over = True
        self._moved.set()

    @property
    def _width(self) -> int:
        return min(self._widest, max(_WIDEST_AT_FIRST, self._weighed // 2))

    def _weigh(self) -> None:
        while not self._is_over and self._weighed < len(self._turn) and not self._due[self._weighed]:
            first, second = (scores[self._weighed] for scores in self._scores.values())
            if first and second:
                stake = (fmean(first) - fmean(second)) * self._shares[self._weighed]
                self._evidence = self._evidence.after(stake)
            self._weighed += 1
            self._is_over = self._evidence.suffices
            self._moved.set()
