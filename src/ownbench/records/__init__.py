"""The frozen types that every other package speaks in."""

from ownbench.records.attachment import Attachment, Downscale, Inline, Size, portable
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
from ownbench.records.run import Ending, Entrant, Factor, Run, Spend, Sweep, Variant
from ownbench.records.table import REASONING, Cause, ColumnCount, TableCounts, WrongCell
from ownbench.records.task import PASS_SLACK, Grading, Instructions, Message, Reading, Suite, SuiteInfo, Task
from ownbench.records.trial import Attempt, Outcome, Prompt, Transcript, Trial
from ownbench.records.workspace import ByHand, Limits, Service, Step, Workspace

__all__ = [
    "AUDIT",
    "BASELINES",
    "FREE",
    "PASS_SLACK",
    "REASONING",
    "Amount",
    "Attachment",
    "Attempt",
    "ByHand",
    "Cause",
    "ColumnCount",
    "Config",
    "Count",
    "Downscale",
    "Effort",
    "Ending",
    "Entrant",
    "Factor",
    "Grade",
    "Grading",
    "Inline",
    "Instructions",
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
    "Size",
    "Spend",
    "Step",
    "Suite",
    "SuiteInfo",
    "Sweep",
    "TableCounts",
    "Task",
    "Transcript",
    "Trial",
    "Usage",
    "Variant",
    "Verdict",
    "Workspace",
    "WrongCell",
    "cost_of",
    "digest",
    "new_id",
    "path_digest",
    "portable",
]
