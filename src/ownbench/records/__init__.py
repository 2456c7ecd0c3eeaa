"""The frozen types that every other package speaks in."""

from ownbench.records.base import (
    Amount,
    Count,
    Natural,
    Positive,
    Record,
    Share,
    digest,
    new_id,
    path_digest,
)
from ownbench.records.config import BASELINES, Config, Effort, Quantization, Route
from ownbench.records.grade import Grade, Result, Verdict
from ownbench.records.money import FREE, Price, Usage, cost_of
from ownbench.records.run import Ending, Entrant, Run, Spend
from ownbench.records.task import Grading, Message, Reading, Suite, SuiteInfo, Task
from ownbench.records.trial import Attempt, Outcome, Prompt, Transcript, Trial

__all__ = [
    "BASELINES",
    "FREE",
    "Amount",
    "Attempt",
    "Config",
    "Count",
    "Effort",
    "Ending",
    "Entrant",
    "Grade",
    "Grading",
    "Message",
    "Natural",
    "Outcome",
    "Positive",
    "Price",
    "Prompt",
    "Quantization",
    "Reading",
    "Record",
    "Result",
    "Route",
    "Run",
    "Share",
    "Spend",
    "Suite",
    "SuiteInfo",
    "Task",
    "Transcript",
    "Trial",
    "Usage",
    "Verdict",
    "cost_of",
    "digest",
    "new_id",
    "path_digest",
]
