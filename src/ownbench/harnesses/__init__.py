"""Whatever stands between a task and a model. One file for each."""

from ownbench.harnesses.prompts import prompt_for, prompt_keys
from ownbench.harnesses.protocol import Harness, Services
from ownbench.plugins import Registry

__all__ = ["HARNESSES", "Harness", "Services", "prompt_for", "prompt_keys"]

HARNESSES: Registry[type[Harness]] = Registry(
    "harness",
    "ownbench.harnesses",
    {
        "chat": "ownbench.harnesses.chat:Chat",
        "function": "ownbench.harnesses.function:Function",
        "nothing": "ownbench.harnesses.baselines:Nothing",
        "reference": "ownbench.harnesses.baselines:Reference",
    },
)
