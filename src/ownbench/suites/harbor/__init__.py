"""Harbor's task folders, read as leniently as real ones need."""

from ownbench.suites.harbor.folders import LISTINGS, task_folders
from ownbench.suites.harbor.tasks import read_task

__all__ = ["LISTINGS", "read_task", "task_folders"]
