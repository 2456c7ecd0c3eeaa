"""The agent's tests fail on the broken code and pass on the reference."""

import asyncio

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.graders.golden import paths
from ownbench.graders.golden.checks import Commands, all_tests
from ownbench.graders.golden.claims import with_claims_checked
from ownbench.graders.golden.runners import CommandResult
from ownbench.graders.golden.staging import staged
from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.records import Task, Transcript, Verdict
from ownbench.sandbox import Change, SandboxError


class WrittenTests(Commands, frozen=True):
    """The base is the broken code, the reference patch mends it, and the hidden tests are a known solution."""

    def check(self, task: Task) -> None:
        super().check(task)
        if self.reference_patch is None:
            raise InputError(
                'a "tests" task needs the fix that its tests must pass on. Give it a "reference_patch".'
            )

    async def solution(self, task: Task, tools: Tools) -> Transcript | None:
        work = await self.work(task, Transcript(), tools)
        if not (tests := _tests_in(work, {**work.reference, **work.hidden})):
            return None
        return Transcript(
            output="I have added the tests.", diff=await asyncio.to_thread(work.base.patch, tests)
        )

    async def assess(self, work: Work, tools: Tools) -> Verdict:
        if not (written := _tests_in(work, work.change)):
            verdict = Verdict(0.0, "no test was written")
        else:
            fix = staged(work, work.reference, self.commands, hidden=False)
            usual = await tools.once(
                ("usual", work.task.grade_key), lambda: self._without_new_tests(work, fix, tools)
            )
            broken = await self.results(work, written, tools)
            mended = await self.results(work, {**fix, **written}, tools)
            log = f"On the broken code:\n{self.log(broken)}\nOn the reference:\n{self.log(mended)}"
            verdict = replace(_compared(broken, mended, *usual), details={"log": log})
        return verdict if verdict.score else await with_claims_checked(verdict, work, verdict.reason, tools)

    async def _without_new_tests(
        self, work: Work, fix: Change, tools: Tools
    ) -> tuple[list[CommandResult], list[CommandResult]]:
        broken, mended = await self.results(work, {}, tools), await self.results(work, fix, tools)
        if any(
            result.status in (None, 126, 127) or "No module named pytest" in result.log for result in mended
        ):
            raise SandboxError(
                "the task is unsound: its commands cannot run on the reference", self.log(mended)
            )
        return broken, mended


def _tests_in(work: Work, change: Change) -> Change:
    """New tests may well need fixtures of their own."""
    return {
        path: file
        for path, file in change.items()
        if work.is_test(path) or (paths.is_rigging(path) and path.endswith("conftest.py"))
    }


def _compared(
    broken: list[CommandResult],
    mended: list[CommandResult],
    usually_broken: list[CommandResult],
    usually_mended: list[CommandResult],
) -> Verdict:
    """What failed before the agent wrote anything is neither its credit nor its fault."""
    on_broken, on_mended = _outcomes(broken), _outcomes(mended)
    was_broken, was_mended = _outcomes(usually_broken), _outcomes(usually_mended)
    wrong = sorted(name for name, status in on_mended.items() if status == "failed" != was_mended.get(name))
    if wrong:
        return Verdict(0.0, f"{wrong[0]} fails on the reference too")
    caught = [
        name
        for name, status in on_broken.items()
        if status == "failed" != was_broken.get(name) and on_mended.get(name) != "skipped"
    ]
    if not caught:
        return Verdict(0.0, "no new test fails on the broken code")
    return Verdict(
        1.0, f"{caught[0]} fails on the broken code and passes on the reference", ", ".join(caught[:10])
    )


def _outcomes(results: list[CommandResult]) -> dict[str, str]:
    """A command that reports no tests, or that hangs, stands as one test."""
    whole = {
        f"command {number}": "passed" if result.status == 0 else "failed"
        for number, result in enumerate(results, 1)
        if not result.tests or result.status is None
    }
    return {**all_tests(results), **whole}
