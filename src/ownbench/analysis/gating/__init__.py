"""Whether a configuration may ship: its trials against a baseline and against limits."""

from ownbench.analysis.gating.baselines import Baseline, BaselineTask, baseline_of
from ownbench.analysis.gating.checks import Candidate, gate
from ownbench.analysis.gating.limits import Figure, Limits, read_limits
from ownbench.analysis.gating.outcome import Gate, GateCheck

__all__ = [
    "Baseline",
    "BaselineTask",
    "Candidate",
    "Figure",
    "Gate",
    "GateCheck",
    "Limits",
    "baseline_of",
    "gate",
    "read_limits",
]
