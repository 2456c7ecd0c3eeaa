"""From scores to a verdict."""

from collections.abc import Sequence

from ownbench import analysis
from ownbench.analysis import Comparison
from ownbench.api.reading import SuiteName, stored_runs
from ownbench.errors import InputError
from ownbench.store import open_store
from ownbench.suites import Project, Rotation
from ownbench.suites.statuses import read_include


def compare(
    a: str, b: str, suite: SuiteName = None, *, by: str = "category", include: str | Sequence[str] = ()
) -> Comparison:
    """Whether `a` and `b` differ by more than noise, on a suite or on the suite last run.

    Each is a configuration's name, NAME@RUN for the way it was in an earlier run, or NAME@previous.
    Tasks that are released or retired today count on neither side, unless `include` names their status.
    """
    if a == b:
        raise InputError(f'both sides are "{a}". For the way it was before, write {a}@previous.')
    project, include = Project.find(), read_include(include)
    today = Rotation(project).applied
    with open_store(project.store) as store:
        runs = stored_runs(project, store, suite)
        first, second = (analysis.find_side(store, runs, label, today, include) for label in (a, b))
        return analysis.compare(first, second, by, include)
