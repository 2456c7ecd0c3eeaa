"""Stored grades in, typed results out."""

from ownbench.analysis.audits import Audit, audit_summary, auditable
from ownbench.analysis.costs import cost
from ownbench.analysis.leaderboard import leaderboard
from ownbench.analysis.lookup import RunDetail, TaskDetail, TrialDetail, TrialLine, look_up, trial_lines
from ownbench.analysis.parts import Part
from ownbench.analysis.report import Report, Standing
from ownbench.analysis.results import Cell, Column, Results
from ownbench.analysis.views import latest_entrants, of_run, of_suite, runs_of

__all__ = [
    "Audit",
    "Cell",
    "Column",
    "Part",
    "Report",
    "Results",
    "RunDetail",
    "Standing",
    "TaskDetail",
    "TrialDetail",
    "TrialLine",
    "audit_summary",
    "auditable",
    "cost",
    "latest_entrants",
    "leaderboard",
    "look_up",
    "of_run",
    "of_suite",
    "runs_of",
    "trial_lines",
]
