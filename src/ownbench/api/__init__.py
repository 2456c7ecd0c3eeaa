"""What the command, the pages and users' programs all call."""

from ownbench.analysis import Audit, Report, Standing, TrialLine
from ownbench.api.reading import report, runs, show, trials
from ownbench.api.recording import record
from ownbench.api.running import audit, estimate, grade, run, run_async
from ownbench.records import Task
from ownbench.running import Estimate

__all__ = [
    "Audit",
    "Estimate",
    "Report",
    "Standing",
    "Task",
    "TrialLine",
    "audit",
    "estimate",
    "grade",
    "record",
    "report",
    "run",
    "run_async",
    "runs",
    "show",
    "trials",
]
