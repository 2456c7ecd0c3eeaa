"""Running every check of a suite's health that its files and results allow."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from ownbench.analysis import Results
from ownbench.curation.health.actions import Commands
from ownbench.curation.health.cells import wrong_cells
from ownbench.curation.health.difficulty import extremes, inversions, saturation
from ownbench.curation.health.exposure import exposed_fixes
from ownbench.curation.health.findings import TITLES, Finding, Kind, SuiteAudit, Unchecked
from ownbench.curation.health.keys import wrong_keys
from ownbench.curation.health.makeup import copies, thin_categories
from ownbench.curation.health.panel import Panel
from ownbench.curation.health.steadiness import unsteady
from ownbench.records import Suite
from ownbench.store import Store
from ownbench.suites import Project
from ownbench.text import counted

_FROM_RESULTS: list[Kind] = [
    *("wrong_key", "unsteady_grader", "inverted"),
    *("solved_by_none", "solved_by_all", "flaky"),
]


def audit_tasks(
    project: Project, store: Store, suite: Suite, results: Results | None, commands: Commands, today: date
) -> SuiteAudit:
    private = [task for task in suite.tasks if task.status == "private"]
    panel = Panel(private, results) if results else None
    found = [*copies(suite.tasks, commands), *thin_categories(suite.tasks)]
    if not commands.has_files:
        reason = (
            "The suite's files are not here, so its tasks are as the results give them, and no repository "
            "was looked at. Mend tasks where they are defined."
        )
        found.append(Unchecked(kinds=["public_fix", "old_fix"], reason=reason))
    else:
        found += exposed_fixes(private, project, today, commands)
    found += _from_results(panel, len(private), store, commands)
    findings = _in_order([each for each in found if isinstance(each, Finding)])
    counts = Counter(finding.kind for finding in findings)
    return SuiteAudit(
        suite=suite.info.name,
        tasks=len(private),
        configs=panel.configs if panel else [],
        models=panel.models if panel else [],
        saturation=saturation(panel) if panel and panel.configs else None,
        counts={kind: counts[kind] for kind in TITLES},
        findings=findings,
        unchecked=[each for each in found if isinstance(each, Unchecked)],
    )


def _from_results(
    panel: Panel | None, tasks: int, store: Store, commands: Commands
) -> Iterator[Finding | Unchecked]:
    changed = len(panel.changed) if panel else 0
    if changed:
        reason = (
            f"The results of {counted(changed, 'task')} are left out, being from before an edit. "
            "Catch up with: ownbench grade (or ownbench run)"
        )
        yield Unchecked(kinds=_FROM_RESULTS, reason=reason)
    if panel is None or not panel.configs:
        reason = (
            "No model has results on these tasks, so keys, difficulty and flakiness were not checked. "
            "Run three different models or more, with: ownbench run --attempts 3"
        )
        yield Unchecked(kinds=_FROM_RESULTS, reason=reason)
        return
    if new := tasks - changed - int(panel.tried.any(axis=0).sum()):
        yield Unchecked(kinds=_FROM_RESULTS, reason=f"There are no results yet for {counted(new, 'task')}.")
    yield from wrong_keys(panel, store, commands)
    yield from wrong_cells(panel, store, commands)
    yield from inversions(panel, commands)
    yield from extremes(panel, commands)
    yield from unsteady(panel, store, commands)


def _in_order(findings: list[Finding]) -> list[Finding]:
    """The gravest first. A task with a doubtful key is not also to be retired as one that nobody solves."""
    doubted = {each.task for each in findings if each.kind == "wrong_key"}
    kept = [each for each in findings if each.kind != "solved_by_none" or each.task not in doubted]
    kinds = list(TITLES)
    return sorted(
        kept,
        key=lambda each: (
            kinds.index(each.kind),
            each.confidence == "possible",
            -each.evidence.get("odds", 0),
        ),
    )
