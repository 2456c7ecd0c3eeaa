"""What a harness is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from ownbench.functions import UserFunction
from ownbench.providers import ClientPool
from ownbench.records import Attempt, Config, Prompt, Task


@dataclass(frozen=True)
class Services:
    """What a run lends to its harnesses."""

    clients: ClientPool
    functions: Mapping[str, UserFunction] = field(default_factory=dict)
    """Systems under test that are Python functions, by their configuration's name."""
    concurrency: int | None = None


class Harness(Protocol):
    """Whatever stands between a task and a model."""

    needs_model: ClassVar[bool]
    opaque: ClassVar[bool]
    """It runs code that can change unseen, so old trials stand only if the configuration has a version."""
    lane: str
    """Harnesses in one lane take turns, and do not hold up other lanes."""
    concurrency: int

    def __init__(self, config: Config, services: Services) -> None:
        """Raise `InputError` if anything is missing. This runs before any money is spent."""

    async def attempt(self, task: Task, prompt: Prompt) -> Attempt: ...
