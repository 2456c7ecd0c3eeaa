"""Stored grades in, typed results out."""

from ownbench.analysis.audits import Audit, audit_summary, auditable
from ownbench.analysis.comparing import compare
from ownbench.analysis.comparison import Comparison
from ownbench.analysis.costs import cost
from ownbench.analysis.dynamic_points import STRENGTH
from ownbench.analysis.leaderboard import leaderboard
from ownbench.analysis.lookup import RunDetail, TaskDetail, TrialDetail, TrialLine, look_up, trial_lines
from ownbench.analysis.narrowing import period, retagged
from ownbench.analysis.parts import Document, Part
from ownbench.analysis.public_board import read_board
from ownbench.analysis.report import Filters, Report, Standing
from ownbench.analysis.results import Cell, Column, Results
from ownbench.analysis.sides import Side, find_side
from ownbench.analysis.views import latest_entrants, of_run, of_suite, run_called, runs_of

__all__ = [
    "STRENGTH",
    "Audit",
    "Cell",
    "Column",
    "Comparison",
    "Document",
    "Filters",
    "Part",
    "Report",
    "Results",
    "RunDetail",
    "Side",
    "Standing",
    "TaskDetail",
    "TrialDetail",
    "TrialLine",
    "audit_summary",
    "auditable",
    "compare",
    "cost",
    "find_side",
    "latest_entrants",
    "leaderboard",
    "look_up",
    "of_run",
    "of_suite",
    "period",
    "read_board",
    "retagged",
    "run_called",
    "runs_of",
    "trial_lines",
]
