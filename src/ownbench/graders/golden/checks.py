"""Running a task's commands on a fresh view with some files laid over it."""

import random
import string
from collections.abc import Mapping, Sequence
from typing import ClassVar

from ownbench.errors import InputError
from ownbench.graders.golden.grader import Golden
from ownbench.graders.golden.runners import CommandResult, Status, run_command, with_failing_test
from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.records import Positive, Task
from ownbench.sandbox import Box, Change, FileChange, SandboxError, shortened

_KEPT_LOG = 1 << 17
_MOST_PLANTED = 20


class Commands(Golden, frozen=True):
    shorthand: ClassVar[str | None] = "commands"

    commands: tuple[str, ...] = ()
    reports: tuple[str, ...] = ()
    """JUnit XML files that the commands write, for a runner that is not recognised."""
    timeout: Positive = 600.0
    """For each command."""

    def check(self, task: Task) -> None:
        super().check(task)
        if not self.commands:
            raise InputError('say how to run the tests, as in "grading: {commands: [python -m pytest]}".')

    async def results(self, work: Work, files: Change, tools: Tools) -> list[CommandResult]:
        assert work.task.workspace
        async with tools.workspaces.view(work.task.workspace) as view, view.box() as box:
            await lay_over(box, files)
            return [await self.run(box, command) for command in self.commands]

    async def run(self, box: Box, command: str) -> CommandResult:
        return await run_command(box, command, seconds=self.timeout, reports=self.reports)

    async def planted_results(
        self, work: Work, files: Change, tools: Tools, wanted: Sequence[bool]
    ) -> list[Status | None]:
        """What each wanted command says of a test that must fail. `None` where it says nothing.

        This is a run of its own, since a failure would stop `pytest -x` or `tests && lint` short.
        """
        assert work.task.workspace
        word = "".join(random.SystemRandom().choices(string.ascii_lowercase, k=10))
        found: list[Status | None] = []
        async with tools.workspaces.view(work.task.workspace) as view, view.box() as box:
            await lay_over(box, {**files, **_planted(work, files, word)})
            for at, command in enumerate(self.commands):
                # An earlier command may build what a later one tests.
                tests = (await self.run(box, command)).tests if any(wanted[at:]) else {}
                said = {status for name, status in tests.items() if word in name.lower()}
                found.append(next((status for status in _WORST_FIRST if status in said), None))
        return found

    def log(self, results: Sequence[CommandResult]) -> str:
        pairs = zip(self.commands, results, strict=True)
        return "\n".join(f"$ {command}\n{shortened(result.log, _KEPT_LOG)}" for command, result in pairs)


_WORST_FIRST: tuple[Status, ...] = ("passed", "failed", "skipped")


async def lay_over(box: Box, files: Change) -> None:
    """Removals go first, since a folder may give way to a file of its name."""
    for path, file in sorted(files.items(), key=lambda item: item[1].after is not None):
        try:
            await (box.remove(path) if file.after is None else box.write(path, file.after, file.mode))
        except OSError as error:
            raise SandboxError(f"cannot write {path} for grading: {error}") from None


def all_tests(results: Sequence[CommandResult]) -> dict[str, Status]:
    """A test that two commands run has passed only if it passed in both."""
    merged: dict[str, Status] = {}
    for result in results:
        merged |= {name: status for name, status in result.tests.items() if merged.get(name) != "failed"}
    return merged


def _planted(work: Work, files: Change, word: str) -> Change:
    """In the task's own test files, and in a few of the base's in case no command runs those."""
    contents: Mapping[str, bytes | None] = {
        path: file.after for path, file in files.items() if work.is_test(path)
    }
    others = sorted(path for path in work.base.files if work.is_test(path) and path not in contents)
    planted = {}
    for path in (*contents, *others):
        content = contents[path] if path in contents else work.base.read(path)
        if content and (longer := with_failing_test(path, content, f"{word}{len(planted)}")):
            planted[path] = FileChange(None, longer, files[path].mode if path in files else 0o100644)
        if len(planted) == _MOST_PLANTED:
            break
    return planted
