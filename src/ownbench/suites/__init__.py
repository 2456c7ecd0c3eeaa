"""Files to validated tasks and configurations."""

from ownbench.suites.configs import Configs
from ownbench.suites.loading import Unreadable, load_suite, make_suite, suite_files
from ownbench.suites.project import Project
from ownbench.suites.selection import require_field, select, values_of

__all__ = [
    "Configs",
    "Project",
    "Unreadable",
    "load_suite",
    "make_suite",
    "require_field",
    "select",
    "suite_files",
    "values_of",
]
