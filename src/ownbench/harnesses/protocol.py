"""What a harness is."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from ownbench.functions import UserFunction
from ownbench.providers import ClientPool
from ownbench.records import Attempt, Config, Prompt, Task, Transcript
from ownbench.sandbox import Workspaces


@dataclass(frozen=True, kw_only=True)
class Services:
    """What a run lends to its harnesses."""

    clients: ClientPool
    workspaces: Workspaces
    solution: Callable[[Task], Awaitable[Transcript | None]]
    """The known solution of a task in a repository."""
    ready: Callable[[Task], Awaitable[None]]
    """Raises `SandboxError` for a task that could not be graded."""
    functions: Mapping[str, UserFunction] = field(default_factory=dict)
    """Systems under test that are Python functions, by their configuration's name."""
    handed_in: Transcript | None = None
    concurrency: int | None = None


class Abandoned(asyncio.CancelledError):
    """A cancellation that carries what had been paid for, so that it is stored."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt


class Harness(ABC):
    """Whatever stands between a task and a model."""

    needs_model: ClassVar[bool] = False
    is_agent: ClassVar[bool] = False
    """It acts in a workspace, so it needs a sandbox."""
    opaque: ClassVar[bool] = False
    """It runs code that can change unseen, so old trials stand only if the configuration has a version."""
    lane: str
    """Harnesses in one lane take turns, and do not hold up other lanes."""
    concurrency: int

    @abstractmethod
    def __init__(self, config: Config, services: Services) -> None:
        """Raise `InputError` if anything is missing. This runs before any money is spent."""

    @classmethod
    def resolve(cls, config: Config) -> Config:
        """The configuration with its `harness_version`. Raise `InputError` if this harness cannot run it."""
        return config

    @abstractmethod
    async def attempt(self, task: Task, prompt: Prompt) -> Attempt: ...
