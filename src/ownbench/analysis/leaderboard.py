"""From results to the report."""

from collections.abc import Sequence

from ownbench import stats
from ownbench.analysis.caveats import caveats
from ownbench.analysis.report import Report, Standing
from ownbench.analysis.results import Results
from ownbench.analysis.standings import standing
from ownbench.analysis.sweeps import sweep_results
from ownbench.errors import InputError, suggestion
from ownbench.suites import require_field

_INTERVALS = {"beta": stats.beta_interval, "bootstrap": stats.bootstrap_interval}


def leaderboard(
    results: Results, *, by: str = "category", interval: str = "beta", warnings: Sequence[str] = ()
) -> Report:
    if interval not in _INTERVALS:
        raise InputError(f'unknown interval "{interval}". {suggestion(interval, _INTERVALS)}')
    field = require_field(results.suite.tasks, by)
    standings = sorted(
        (standing(column, _INTERVALS[interval], field) for column in results.columns), key=_rank
    )
    doubts = [doubt for run in results.sweeps if run.sweep for doubt in run.sweep.doubts]
    return Report(
        suite=results.suite.info.name,
        suite_version=results.suite.info.version,
        suite_tasks=len(results.suite.tasks),
        run=results.run.id,
        started=results.run.started,
        ending=results.run.ending,
        judge=results.run.judge.config.name if results.run.judge else None,
        in_repositories=any(task.workspace for task in results.suite.tasks),
        interval_method=interval,
        grouped_by=field,
        configs=standings,
        sweeps=sweep_results(results),
        notes=[*dict.fromkeys([*warnings, *doubts]), *caveats(results, standings)],
    )


def _rank(standing: Standing) -> tuple[bool, bool, float]:
    return standing.baseline, standing.score is None, -(standing.score or 0)
