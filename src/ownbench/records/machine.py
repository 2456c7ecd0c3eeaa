"""A task that brings a whole file system, as Harbor's do, and what an agent left in it."""

from collections.abc import Mapping

from msgspec.structs import replace

from ownbench.records.base import Record

ROOT = "root"
HOST_PATH = "${PATH}"
"""In a Dockerfile's variables, stands for the PATH of whatever takes the base image's place."""


class Obstacle(Record, frozen=True):
    problem: str
    place: str


class BuildStep(Record, frozen=True, kw_only=True):
    """A line of a Dockerfile that changes files."""

    place: str
    text: str
    argv: tuple[str, ...] = ()
    """What RUN runs."""
    sources: tuple[str, ...] = ()
    """What COPY reads on this machine."""
    target: str = ""
    """Where COPY writes, or the folder that WORKDIR makes. A folder's name ends in a slash."""
    mode: str | None = None
    user: str = ROOT
    """Who owns what it makes."""
    folder: str = "/"
    env: Mapping[str, str] = {}


class Recipe(Record, frozen=True):
    """An image for a container engine to build."""

    dockerfile: str
    """Its text."""
    context: str
    tag: str | None = None
    """For a base image, the name that the next recipe knows it by."""


class Need(Record, frozen=True):
    """A system package or program that the Dockerfile would bring."""

    name: str
    place: str


class Build(Record, frozen=True, kw_only=True):
    """One Dockerfile, read for an engine and for a box that has no image."""

    content: str = ""
    """A hash of all that goes into it."""
    recipes: tuple[Recipe, ...] = ()
    steps: tuple[BuildStep, ...] = ()
    needs: tuple[Need, ...] = ()
    env: Mapping[str, str] = {}
    user: str = ROOT
    workdir: str = "/"
    obstacle: Obstacle | None = None
    """Why only an engine can build it."""


class HealthCheck(Record, frozen=True, kw_only=True):
    command: str
    seconds: float = 30.0
    interval: float = 5.0
    tries: int = 3


class Script(Record, frozen=True, kw_only=True):
    """A stage's tests, or its solution."""

    folders: tuple[str, ...]
    """On this machine. Each is laid over those before it."""
    seconds: float | None = None
    env: Mapping[str, str] = {}
    network: bool = False


class Stage(Record, frozen=True, kw_only=True):
    """One prompt and its tests. Harbor calls it a step."""

    name: str = ""
    prompt: str
    timeout: float | None = None
    allow_hosts: tuple[str, ...] = ()
    files: str | None = None
    """A folder of this machine's that is laid over the working folder first."""
    has_setup: bool = False
    """It brings a setup.sh, which is then run."""
    health_checks: tuple[HealthCheck, ...] = ()
    min_reward: Mapping[str, float] = {}
    tests: Script | None = None
    solution: Script | None = None


class Machine(Record, frozen=True, kw_only=True):
    stages: tuple[Stage, ...]
    build: Build = Build()
    workdir: str | None = None
    user: str | None = None
    """With none of these two, the image says."""
    env: Mapping[str, str] = {}
    host_variables: tuple[str, ...] = ()
    """Those that the user lets the task have. They are filled in only in a box, so no value is stored."""
    refusal: Obstacle | None = None
    """Why no sandbox can run it."""

    def portable(self) -> "Machine":
        """What an agent meets, apart from the files, for which the workspace has a hash."""
        stages = tuple(replace(stage, files=None, tests=None, solution=None) for stage in self.stages)
        return Machine(stages=stages, workdir=self.workdir, user=self.user, env=self.env)


class Entry(Record, frozen=True):
    """A file, link or folder that differs from the built machine's."""

    path: bytes
    mode: int | None = None
    """As `stat` gives it, or `None` if it was removed."""
    content: bytes = b""
    modified: int = 0
    """Nanoseconds since 1970."""


class State(Record, frozen=True):
    """A machine as it stood at the end of a stage."""

    entries: tuple[Entry, ...] = ()
    too_large: tuple[str, ...] = ()
    fell_short: bool = False
    """Its reward was under `min_reward`, so no later stage was played."""
    blocked: str | None = None
    """Why the next stage could not start from it."""
