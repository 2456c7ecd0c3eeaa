"""Writing a run's trials and grades as they come."""

import time

from ownbench.records import Attempt, Grade, Run, Task, Trial, Verdict, new_id
from ownbench.running.work import Job
from ownbench.store import Store

_MOST_HELD = 500


class Recorder:
    """What was paid for is committed at once. A free grade rides along with the next commit."""

    def __init__(self, store: Store, run: Run) -> None:
        self.new_trials = 0
        self._trials = store.trials
        self._run = run
        self._held: list[Grade] = []

    def trial(self, job: Job, attempt: Attempt) -> str:
        entrant = job.entrant
        trial = Trial(
            new_id(),
            self._run.id,
            entrant.config.name,
            job.cell.task.id,
            entrant.fingerprint,
            entrant.series,
            job.cell.prompt_key,
            job.attempt,
            time.time(),
            attempt.outcome,
            attempt.seconds,
            attempt.usage,
            attempt.cost_usd,
            attempt.served_model,
            attempt.served_host,
            attempt.error,
        )
        self._trials.add([(trial, attempt.transcript)], self._held)
        self._held = []
        self.new_trials += attempt.outcome.counts
        return trial.id

    def grade(self, task: Task, trial_id: str, verdict: Verdict) -> None:
        key = self._run.grade_key(task)
        self._held.append(Grade(new_id(), trial_id, key, task.grading.kind, time.time(), verdict))
        if verdict.transcript or len(self._held) >= _MOST_HELD:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._trials.add(grades=self._held)
            self._held = []
