"""Whatever stands between a task and a model. One file for each."""

from ownbench.harnesses.prompts import prompt_for, prompt_keys, prompt_shape
from ownbench.harnesses.protocol import Abandoned, Harness, Services
from ownbench.harnesses.registry import HARNESSES, is_out_of_sight

__all__ = [
    "HARNESSES",
    "Abandoned",
    "Harness",
    "Services",
    "is_out_of_sight",
    "prompt_for",
    "prompt_keys",
    "prompt_shape",
]
