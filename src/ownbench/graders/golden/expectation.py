"""What passing looks like for a task, learnt by running its commands on the base and on the reference."""

from collections import Counter
from collections.abc import Sequence

from ownbench.graders.golden.checks import Commands, having
from ownbench.graders.golden.runners import CommandResult
from ownbench.graders.golden.staging import staged
from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.records import Record
from ownbench.text import excerpt


class Expected(Record, frozen=True, kw_only=True):
    """For one command."""

    tests: frozenset[str]
    """Each of these must be reported as passed. The name of a file stands for some test in it."""
    excused: frozenset[str]
    """Tests that do not pass however right the code is."""
    exits_well: bool
    sees_planted_test: bool
    fails_aloud: bool
    """A failing test makes it exit badly, which is not so of `pytest || true`."""


async def expectation(grader: Commands, work: Work, tools: Tools) -> list[Expected]:
    """Raises `SandboxError` if the task cannot tell good work from bad."""
    untouched = await grader.results(work, staged(work, {}, grader.commands), tools)
    learn = _from_the_reference if work.reference else _from_the_base
    expected = await learn(grader, work, untouched, tools)
    if work.task.category != "refactor" and not shortfalls(grader, work, expected, untouched):
        excused = sorted(name for each in expected for name in each.excused if _is_new(name, work))
        hint = f", since {excused[0]} passes neither before nor after the fix" if excused else ""
        raise grader.unsound(
            f"doing nothing passes it{hint}", untouched, hint=grader.landing(work, untouched)
        )
    return expected


def shortfalls(
    grader: Commands, work: Work, expected: Sequence[Expected], results: Sequence[CommandResult]
) -> list[str]:
    """A test that is skipped or missing has not passed."""
    found = []
    for command, wanted, result in zip(grader.commands, expected, results, strict=True):
        skipped = {
            name for name in having("skipped", result) if name in wanted.tests or not work.is_inline(name)
        }
        problems = [
            *(f"{name} failed" for name in sorted(having("failed", result) - wanted.excused)),
            *(f"{name} was skipped" for name in sorted(skipped - wanted.excused)),
            *(f"{name} did not run" for name in sorted(missing(work, wanted, result))),
        ]
        if result.status is None:
            problems.insert(0, f'"{excerpt(command, 60)}" ran past a limit')
        elif result.status != 0 and wanted.exits_well and not problems:
            problems.append(f'"{excerpt(command, 60)}" exited with status {result.status}')
        found += problems
    return found


def missing(work: Work, wanted: Expected, result: CommandResult) -> set[str]:
    """Where the code chooses a test's name, another of its family may stand in for it."""
    passed = having("passed", result)
    files = {name.partition("::")[0] for name in passed}
    absent = wanted.tests - result.tests.keys() - files
    lost, gained = (
        Counter(_family(name, work) for name in names) for names in (absent, passed - wanted.tests)
    )
    return {name for name in absent if lost[family := _family(name, work)] > gained[family]}


def _family(name: str, work: Work) -> str:
    """The cases of a parametrised test are one family, and all inline tests another."""
    path, _, test = name.partition("::")
    if work.is_inline(name):
        return ""
    return f"{path}::{test.partition('/' if path.endswith('.go') else '[')[0]}"


async def _from_the_reference(
    grader: Commands, work: Work, untouched: Sequence[CommandResult], tools: Tools
) -> list[Expected]:
    files = staged(work, work.reference, grader.commands)
    solved = await grader.results(work, files, tools)
    for command, before, after in zip(grader.commands, untouched, solved, strict=True):
        if broken := having("failed", after) & having("passed", before):
            raise grader.unsound(f"the reference patch breaks {min(broken)}", solved)
        has_excuse = after.status is not None and having("failed", after) and having("passed", after)
        if after.status != 0 and not has_excuse:
            problem = f'"{excerpt(command, 60)}" fails on the reference patch'
            raise grader.unsound(problem, solved, after, grader.landing(work, solved))
    planted = await grader.planted_results(work, files, solved, tools)
    _check_planted(grader, planted)
    expected = []
    for before, after, probe in zip(untouched, solved, planted, strict=True):
        passed = having("passed", after)
        expected.append(
            Expected(
                # The inline tests that the reference adds are part of its code, which no agent gets.
                tests=frozenset(name for name in passed if name in before.tests or not work.is_inline(name)),
                excused=frozenset(after.tests.keys() - passed),
                exits_well=after.status == 0,
                sees_planted_test=bool(having("failed", probe)),
                fails_aloud=_fails_aloud(before) and _fails_aloud(probe),
            )
        )
    return expected


async def _from_the_base(
    grader: Commands, work: Work, untouched: Sequence[CommandResult], tools: Tools
) -> list[Expected]:
    """All must pass but the repository's own tests that fail before the hidden ones arrive."""
    grader.check_runnable(untouched)
    bare = await grader.results(work, {}, tools) if work.hidden else untouched
    # A hidden test that cannot be loaded may stop the whole run.
    if all(
        having("passed", now) or not having("passed", then) for now, then in zip(untouched, bare, strict=True)
    ):
        planted = await grader.planted_results(work, staged(work, {}, grader.commands), untouched, tools)
    else:
        planted = await grader.planted_results(work, {}, bare, tools)
    _check_planted(grader, planted)
    # If only skipped tests can tell the work from none, they are waiting for it.
    failing = any(
        any(_is_new(name, work) for name in having("failed", now)) or (now.status != 0 and not now.tests)
        for now in untouched
    )
    expected = []
    for then, now, probe in zip(bare, untouched, planted, strict=True):
        # A file's old tests are gone once a hidden one takes its place.
        old = {name for name in then.tests if not _is_new(name, work)}
        broken = having("failed", then) & old if work.hidden else set()
        skipped = having("skipped", now) | (having("skipped", then) & old)
        waiting = {name for name in skipped if _is_new(name, work) and not (failing and "::" in name)}
        excused = broken | (skipped - waiting)
        named = {name for name in old | now.tests.keys() if "::" in name or name in work.hidden}
        expected.append(
            Expected(
                tests=frozenset(named - excused),
                excused=frozenset(excused),
                exits_well=not broken,
                sees_planted_test=bool(having("failed", probe)),
                fails_aloud=_fails_aloud(now) and _fails_aloud(probe),
            )
        )
    return expected


def _check_planted(grader: Commands, planted: Sequence[CommandResult]) -> None:
    if any(having("passed", probe) for probe in planted):
        raise grader.unsound("its commands report a test that must fail as passed", planted)


def _fails_aloud(result: CommandResult) -> bool:
    return result.status != 0 and bool(having("failed", result))


def _is_new(name: str, work: Work) -> bool:
    """JUnit XML may name a class rather than a file, so any part of the name counts."""
    place = name.partition("::")[0]
    stems = (path.rpartition("/")[2].partition(".")[0] for path in work.hidden)
    return place in work.hidden or (
        place not in work.base.files and any(stem in place.split(".") for stem in stems)
    )
