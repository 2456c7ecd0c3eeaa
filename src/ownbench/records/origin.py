"""What a run was asked for, and from which code. With it, a gate can tell whether its trials still hold."""

from typing import Any

from ownbench.records.base import Record


class Checkout(Record, frozen=True, kw_only=True):
    """The state of the project's git repository."""

    commit: str
    dirty: bool = False
    changes: dict[str, str | None] | None = None
    """A hash of each uncommitted file, by its path in the repository, and `None` for one that was removed.

    They are taken only for a run of code that ownbench cannot see into, and only up to a limit.
    """
    outputs: tuple[str, ...] = ()
    """The files that the run itself was printing to."""


class Origin(Record, frozen=True, kw_only=True):
    """The arguments of a run, before ownbench.yaml was applied to them."""

    configs: dict[str, str | dict[str, Any]] | None = None
    """By name: the name that was looked up, or the keys that were given from Python."""
    settings: dict[str, Any] | None = None
    sweep: dict[str, Any] | None = None
    filters: tuple[str, ...] = ()
    limit: int | None = None
    smoke: bool = False
    include: tuple[str, ...] = ()
    """The statuses that it took in besides private, whether by name or by a filter."""
    checkout: Checkout | None = None
