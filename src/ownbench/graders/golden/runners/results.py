"""What one grading command came to."""

import posixpath
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ownbench.records import Record
from ownbench.sandbox import Places

Status = Literal["passed", "failed", "skipped"]
_BEST_FIRST: tuple[Status, ...] = ("passed", "skipped", "failed")


class CommandResult(Record, frozen=True, kw_only=True):
    status: int | None
    """The exit status, or `None` if a limit ended the command."""
    tests: dict[str, Status]
    """By a name that is the same from run to run. Empty for a command that is not a test runner."""
    log: str


class Outcome(NamedTuple):
    status: Status
    path: str
    test: str
    """Empty for the file as a whole."""


def by_name(outcomes: Iterable[Outcome], places: Places) -> dict[str, Status]:
    """Of several outcomes for one name, the worst counts."""
    workspace = re.compile(rf"(?<![\w.-]){re.escape(places.app)}/")
    tests: dict[str, Status] = {}
    for status, path, test in outcomes:
        parts = (path and posixpath.normpath(path), test)
        if name := workspace.sub("", "::".join(filter(None, parts))):
            tests[name] = max(status, tests.get(name, status), key=_BEST_FIRST.index)
    return tests
