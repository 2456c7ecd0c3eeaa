"""Planning the missing trials and doing them."""

from ownbench.running.estimate import Estimate, estimate
from ownbench.running.planner import Order, with_handed_in
from ownbench.running.runner import Watcher, carry_out
from ownbench.running.scheduler import Progress

__all__ = ["Estimate", "Order", "Progress", "Watcher", "carry_out", "estimate", "with_handed_in"]
