"""Getting a result for each test out of whichever runner a command starts."""

from collections.abc import Sequence

from ownbench.graders.golden.runners.results import CommandResult, Status
from ownbench.sandbox import Box

__all__ = ["CommandResult", "Status", "run_command", "with_failing_test"]


async def run_command(
    box: Box, command: str, *, seconds: float, reports: Sequence[str] = ()
) -> CommandResult:
    """`reports` are globs of JUnit XML files that the command writes by itself."""
    finished = await box.run(command, seconds=seconds)
    return CommandResult(status=finished.status, tests={}, log=finished.log)


def with_failing_test(path: str, content: bytes, word: str) -> bytes | None:
    """A test file with one more test, which always fails and has `word` in its name.

    `None` if the file is of no known kind, or holds no tests.
    """
    return None
