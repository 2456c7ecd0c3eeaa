"""Asking a model for signs that it was trained on a suite."""

from ownbench.contamination.probing.findings import PROBES, Probing
from ownbench.contamination.probing.prober import Inquiry, estimate_inquiry, inquire

__all__ = ["PROBES", "Inquiry", "Probing", "estimate_inquiry", "inquire"]
