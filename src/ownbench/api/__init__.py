"""What the command, the pages and users' programs all call."""

from ownbench.analysis import Audit, Comparison, Report, Standing, TrialLine
from ownbench.analysis.claims import Claim
from ownbench.analysis.gating import Gate
from ownbench.analysis.plan import Plan
from ownbench.analysis.timelines import History
from ownbench.api.adding import add_task, answer_task
from ownbench.api.auditing import audit_suite
from ownbench.api.claiming import claim
from ownbench.api.converting import import_tests
from ownbench.api.curating import check, mine
from ownbench.api.deciding import compare
from ownbench.api.drifting import drift
from ownbench.api.exchanging import export, import_results
from ownbench.api.gating import gate, history
from ownbench.api.impressions import add_vibe, remove_vibe, vibes
from ownbench.api.judging import judge_round, label_agreement, round_agreement
from ownbench.api.packets import export_packet, import_scores
from ownbench.api.planning import plan
from ownbench.api.probing import estimate_probe, probe
from ownbench.api.publishing import publish
from ownbench.api.reading import report, runs, show, trials
from ownbench.api.recording import record
from ownbench.api.redacting import redact
from ownbench.api.releasing import release
from ownbench.api.retiring import retire
from ownbench.api.reviewing import discuss_round, new_round, reveal_round, round_status
from ownbench.api.running import audit, estimate, grade, run, run_async
from ownbench.api.scanning import scan
from ownbench.api.voting import arena
from ownbench.contamination.probing import Probing
from ownbench.contamination.scanning.result import Scan
from ownbench.curation.adding import TaskEdit
from ownbench.curation.checking import Check
from ownbench.curation.drift import Drift
from ownbench.curation.health import SuiteAudit
from ownbench.curation.mining import Mining
from ownbench.curation.redaction import Redaction
from ownbench.curation.releasing import Release
from ownbench.curation.retirement import Retirement
from ownbench.exchange import Export
from ownbench.exchange.importing import Import
from ownbench.records import Task
from ownbench.review.disputes import Discussion
from ownbench.review.progress import RoundStatus
from ownbench.review.ratings import Arena
from ownbench.review.revealed import RevealedRound
from ownbench.review.vibes import Vibes
from ownbench.running import Estimate

__all__ = [
    "Arena",
    "Audit",
    "Check",
    "Claim",
    "Comparison",
    "Discussion",
    "Drift",
    "Estimate",
    "Export",
    "Gate",
    "History",
    "Import",
    "Mining",
    "Plan",
    "Probing",
    "Redaction",
    "Release",
    "Report",
    "Retirement",
    "RevealedRound",
    "RoundStatus",
    "Scan",
    "Standing",
    "SuiteAudit",
    "Task",
    "TaskEdit",
    "TrialLine",
    "Vibes",
    "add_task",
    "add_vibe",
    "answer_task",
    "arena",
    "audit",
    "audit_suite",
    "check",
    "claim",
    "compare",
    "discuss_round",
    "drift",
    "estimate",
    "estimate_probe",
    "export",
    "export_packet",
    "gate",
    "grade",
    "history",
    "import_results",
    "import_scores",
    "import_tests",
    "judge_round",
    "label_agreement",
    "mine",
    "new_round",
    "plan",
    "probe",
    "publish",
    "record",
    "redact",
    "release",
    "remove_vibe",
    "report",
    "retire",
    "reveal_round",
    "round_agreement",
    "round_status",
    "run",
    "run_async",
    "runs",
    "scan",
    "show",
    "trials",
    "vibes",
]
