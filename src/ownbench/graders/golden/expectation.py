"""What passing looks like for a task, learnt by running its commands on the base and on the reference."""

from collections.abc import Sequence

from ownbench.graders.golden.checks import Commands, all_tests
from ownbench.graders.golden.runners import CommandResult
from ownbench.graders.golden.staging import staged
from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.records import Record
from ownbench.sandbox import SandboxError
from ownbench.text import excerpt

_NOT_FOUND = (126, 127)


class Expected(Record, frozen=True, kw_only=True):
    """For one command."""

    tests: frozenset[str]
    """Each of these must be reported, by name, as passed."""
    excused: frozenset[str]
    """Tests that do not pass however right the code is."""
    exits_well: bool
    sees_planted_test: bool


async def expectation(grader: Commands, work: Work, tools: Tools) -> list[Expected]:
    """Raises `SandboxError` if the task cannot tell good work from bad."""
    untouched = await grader.results(work, staged(work, {}, grader.commands), tools)
    if not work.reference:
        return await _from_the_base(grader, work, untouched, tools)
    files = staged(work, work.reference, grader.commands)
    solved = await grader.results(work, files, tools)
    for command, result in zip(grader.commands, solved, strict=True):
        if result.status is None or (result.status != 0 and "passed" not in result.tests.values()):
            raise _unsound(f'"{excerpt(command, 60)}" fails on the reference patch', grader, solved, result)
    planted = await grader.planted_results(work, files, tools, [bool(result.tests) for result in solved])
    expected = [
        Expected(
            tests=frozenset(name for name, status in result.tests.items() if status == "passed"),
            excused=frozenset(name for name, status in result.tests.items() if status != "passed"),
            exits_well=result.status == 0,
            sees_planted_test=said == "failed",
        )
        for result, said in zip(solved, planted, strict=True)
    ]
    if work.task.category != "refactor" and not shortfalls(grader, expected, untouched):
        raise _unsound("nothing that passes with the reference patch fails without it", grader, solved)
    return expected


def shortfalls(grader: Commands, expected: Sequence[Expected], results: Sequence[CommandResult]) -> list[str]:
    """A test that is skipped or missing has not passed."""
    found = []
    for command, wanted, result in zip(grader.commands, expected, results, strict=True):
        problems = [
            f"{name} {_WORDS[result.tests.get(name, '')]}"
            for name in sorted(wanted.tests | (result.tests.keys() - wanted.excused))
            if result.tests.get(name) != "passed" and (name in wanted.tests or result.tests[name] == "failed")
        ]
        if result.status is None:
            problems.insert(0, f'"{excerpt(command, 60)}" ran past a limit')
        elif result.status != 0 and wanted.exits_well and not problems:
            problems.append(f'"{excerpt(command, 60)}" exited with status {result.status}')
        found += problems
    return found


_WORDS = {"failed": "failed", "skipped": "was skipped", "": "did not run"}


async def _from_the_base(
    grader: Commands, work: Work, untouched: Sequence[CommandResult], tools: Tools
) -> list[Expected]:
    """With no reference, all must pass but the repository's own tests that fail before the hidden ones arrive."""
    before = await grader.results(work, {}, tools) if work.hidden else []
    for command, result in zip(grader.commands, untouched, strict=True):
        lacks_runner = "No module named pytest" in result.log
        if lacks_runner or (result.status in _NOT_FOUND and "/" not in command.split()[0]):
            raise _unsound(f'"{excerpt(command, 60)}" cannot run', grader, untouched, result)
    broken = {name for name, status in all_tests(before).items() if status != "passed"}
    excused = frozenset(name for name in broken if not any(name.startswith(path) for path in work.hidden))
    planted = await grader.planted_results(
        work, staged(work, {}, grader.commands), tools, [bool(each.tests) for each in untouched]
    )
    passing = all_tests(before) | {
        name: status for name, status in all_tests(untouched).items() if status != "skipped"
    }
    return [
        Expected(
            tests=frozenset(
                name
                for name in (*result.tests, *(before[at].tests if before else ()))
                if name in passing and _is_a_test(name, result, work)
            )
            - excused,
            excused=excused,
            exits_well=not excused & result.tests.keys(),
            sees_planted_test=planted[at] == "failed",
        )
        for at, result in enumerate(untouched)
    ]


def _is_a_test(name: str, result: CommandResult, work: Work) -> bool:
    """A file that cannot be loaded is reported under its own name, and a replaced file's old tests are gone."""
    return "::" in name and (name in result.tests or not any(name.startswith(path) for path in work.hidden))


def _unsound(
    problem: str, grader: Commands, results: Sequence[CommandResult], culprit: CommandResult | None = None
) -> SandboxError:
    last_words = excerpt(culprit.log.strip().rpartition("\n")[2], 120) if culprit else ""
    return SandboxError(
        f"the task is unsound: {problem}{last_words and f' ({last_words})'}", grader.log(results)
    )
