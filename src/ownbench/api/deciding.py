"""From scores to a verdict."""

from ownbench import analysis
from ownbench.analysis import Comparison
from ownbench.api.reading import SuiteName, stored_runs
from ownbench.errors import InputError
from ownbench.store import open_store
from ownbench.suites import Project


def compare(a: str, b: str, suite: SuiteName = None, *, by: str = "category") -> Comparison:
    """Whether `a` and `b` differ by more than noise, on a suite or on the suite last run.

    Each is a configuration's name, NAME@RUN for the way it was in an earlier run, or NAME@previous.
    """
    if a == b:
        raise InputError(f'both sides are "{a}". For the way it was before, write {a}@previous.')
    project = Project.find()
    with open_store(project.store) as store:
        runs = stored_runs(project, store, suite)
        return analysis.compare(analysis.find_side(store, runs, a), analysis.find_side(store, runs, b), by)
