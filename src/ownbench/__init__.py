"""Build a private benchmark from your own work, and get a verdict you can trust.

    import ownbench

    report = ownbench.run("questions.csv", ["anthropic/claude-sonnet-4-6", my_function], attempts=3)
    print(report["my_function"].score)

The names exported here are the public API. All else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ownbench.errors import InputError, OwnbenchError
from ownbench.version import VERSION as __version__

if TYPE_CHECKING:
    from ownbench.api import (
        Arena,
        Audit,
        Check,
        Claim,
        Comparison,
        Discussion,
        Estimate,
        Export,
        Gate,
        History,
        Import,
        Mining,
        Plan,
        Probing,
        Redaction,
        Release,
        Report,
        RevealedRound,
        RoundStatus,
        Standing,
        SuiteAudit,
        Task,
        TaskEdit,
        TrialLine,
        Vibes,
        add_task,
        add_vibe,
        answer_task,
        arena,
        audit,
        audit_suite,
        check,
        claim,
        compare,
        discuss_round,
        estimate,
        estimate_probe,
        export,
        export_packet,
        gate,
        grade,
        history,
        import_results,
        import_scores,
        import_tests,
        judge_round,
        label_agreement,
        mine,
        new_round,
        plan,
        probe,
        publish,
        record,
        redact,
        release,
        remove_vibe,
        report,
        reveal_round,
        round_agreement,
        round_status,
        run,
        run_async,
        runs,
        show,
        trials,
        vibes,
    )

__all__ = [
    "Arena",
    "Audit",
    "Check",
    "Claim",
    "Comparison",
    "Discussion",
    "Estimate",
    "Export",
    "Gate",
    "History",
    "Import",
    "InputError",
    "Mining",
    "OwnbenchError",
    "Plan",
    "Probing",
    "Redaction",
    "Release",
    "Report",
    "RevealedRound",
    "RoundStatus",
    "Standing",
    "SuiteAudit",
    "Task",
    "TaskEdit",
    "TrialLine",
    "Vibes",
    "__version__",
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
    "reveal_round",
    "round_agreement",
    "round_status",
    "run",
    "run_async",
    "runs",
    "show",
    "trials",
    "vibes",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `ownbench --help` does not wait for it."""
    if name in __all__:
        return getattr(import_module("ownbench.api"), name)
    raise AttributeError(f"module 'ownbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
