"""Tasks as Harbor task folders, which carry ownbench's own graders with them."""

from ownbench.exchange.harbor.tasks import write_tasks

__all__ = ["write_tasks"]
