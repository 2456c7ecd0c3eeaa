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
from ownbench.records.grade import AUDIT, Grade, Result, Verdict
from ownbench.records.money import FREE, Price, Usage, cost_of
from ownbench.records.run import Ending, Entrant, Run, Spend
from ownbench.records.task import Grading, Message, Reading, Suite, SuiteInfo, Task
from ownbench.records.trial import Attempt, Outcome, Prompt, Transcript, Trial
from ownbench.records.workspace import ByHand, Limits, Service, Step, Workspace

__all__ = [
    "AUDIT",
    "BASELINES",
    "FREE",
    "Amount",
    "Attempt",
    "ByHand",
    "Config",
    "Count",
    "Effort",
    "Ending",
    "Entrant",
    "Grade",
    "Grading",
    "Limits",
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
    "Service",
    "Share",
    "Spend",
    "Step",
    "Suite",
    "SuiteInfo",
    "Task",
    "Transcript",
    "Trial",
    "Usage",
    "Verdict",
    "Workspace",
    "cost_of",
    "digest",
    "new_id",
    "path_digest",
]
