"""Which of a suite's tasks are no longer worth running."""

from ownbench.curation.health.auditing import audit_tasks
from ownbench.curation.health.findings import SuiteAudit

__all__ = ["SuiteAudit", "audit_tasks"]
