"""What the command, the pages and users' programs all call."""

from ownbench.analysis import Report, Standing, TrialLine
from ownbench.api.reading import report, runs, show, trials
from ownbench.api.running import estimate, grade, run, run_async
from ownbench.records import Task
from ownbench.running import Estimate

__all__ = [
    "Estimate",
    "Report",
    "Standing",
    "Task",
    "TrialLine",
    "estimate",
    "grade",
    "report",
    "run",
    "run_async",
    "runs",
    "show",
    "trials",
]
