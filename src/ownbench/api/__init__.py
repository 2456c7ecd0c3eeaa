"""What the command, the pages and users' programs all call."""

from ownbench.analysis import Audit, Comparison, Report, Standing, TrialLine
from ownbench.api.curating import check, mine
from ownbench.api.deciding import compare
from ownbench.api.exchanging import export
from ownbench.api.reading import report, runs, show, trials
from ownbench.api.recording import record
from ownbench.api.redacting import redact
from ownbench.api.running import audit, estimate, grade, run, run_async
from ownbench.curation.checking import Check
from ownbench.curation.mining import Mining
from ownbench.curation.redaction import Redaction
from ownbench.exchange import Export
from ownbench.records import Task
from ownbench.running import Estimate

__all__ = [
    "Audit",
    "Check",
    "Comparison",
    "Estimate",
    "Export",
    "Mining",
    "Redaction",
    "Report",
    "Standing",
    "Task",
    "TrialLine",
    "audit",
    "check",
    "compare",
    "estimate",
    "export",
    "grade",
    "mine",
    "record",
    "redact",
    "report",
    "run",
    "run_async",
    "runs",
    "show",
    "trials",
]
