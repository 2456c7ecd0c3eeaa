"""What one grading command came to."""

from typing import Literal

from ownbench.records import Record

Status = Literal["passed", "failed", "skipped"]


class CommandResult(Record, frozen=True, kw_only=True):
    status: int | None
    """The exit status, or `None` if a limit ended the command."""
    tests: dict[str, Status]
    """By a name that is the same from run to run. Empty for a command that is not a test runner."""
    log: str
