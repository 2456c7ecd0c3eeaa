"""Showing that a task tells good work from none, and does so every time."""

from collections.abc import Sequence

from ownbench.graders import Tools, grade, grader_for
from ownbench.graders.golden.runners import CommandResult
from ownbench.graders.golden.staging import staged
from ownbench.graders.golden.tests import Tests
from ownbench.harnesses.baselines import known_solution
from ownbench.records import Outcome, Record, Task, Transcript
from ownbench.sandbox import SandboxError
from ownbench.text import excerpt


class Proof(Record, frozen=True, kw_only=True):
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    fail_to_pass: tuple[str, ...] = ()
    """Tests that fail on the base and pass on the reference."""
    pass_to_pass: int = 0
    log: str = ""
    is_idle: bool = False
    """The reference changes no test's result."""
    is_flaky: bool = False


async def prove(task: Task, tools: Tools, repeats: int) -> Proof:
    """Grading is the real one, so what is proved here holds in a run. It asks no judge."""
    grader = grader_for(task.grading)
    try:
        solution = await _solution(task, tools)
        by_test = Proof()
        if isinstance(grader, Tests) and solution:
            by_test = await _test_by_test(grader, task, tools, repeats)
            repeats = 1
    except SandboxError as error:
        return Proof(problems=(str(error),), log=error.log)
    if by_test.problems:
        return by_test
    whole = await _as_graded(task, solution, tools, repeats if grader.slow else 1)
    return Proof(
        problems=whole.problems,
        warnings=whole.warnings,
        fail_to_pass=by_test.fail_to_pass,
        pass_to_pass=by_test.pass_to_pass,
        log=whole.log,
    )


async def _solution(task: Task, tools: Tools) -> Transcript | None:
    if work := await grader_for(task.grading).solution(task, tools):
        return work
    return None if (reply := known_solution(task)) is None else Transcript(output=reply)


async def _test_by_test(grader: Tests, task: Task, tools: Tools, repeats: int) -> Proof:
    work = await grader.work(task, Transcript(), tools)
    sides = {
        "with": staged(work, work.reference, grader.commands),
        "without": staged(work, {}, grader.commands),
    }
    first: dict[str, dict[str, str]] = {}
    for repeat in range(repeats):
        for side, files in sides.items():
            results = await grader.results(work, files, tools)
            outcomes = _outcomes(grader.commands, results)
            usual = first.setdefault(side, outcomes)
            if flaky := sorted(name for name, _ in usual.items() ^ outcomes.items()):
                problem = f"results are not stable: {excerpt(flaky[0], 120)} varies {side} the reference"
                return Proof(problems=(problem,), log=grader.log(results), is_flaky=True)
            if side == "with" and not repeat:
                _require_a_run(grader, results, outcomes)
        passing = [name for name, status in first["with"].items() if status == "passed"]
        mended = tuple(name for name in passing if first["without"].get(name) != "passed")
        if not mended and task.category != "refactor":
            problem = "doing nothing passes: no test fails without the reference and passes with it"
            return Proof(problems=(problem,), is_idle=True)
    return Proof(fail_to_pass=mended, pass_to_pass=len(passing) - len(mended))


def _require_a_run(grader: Tests, results: Sequence[CommandResult], outcomes: dict[str, str]) -> None:
    grader.check_runnable(results)
    if stuck := [result for result in results if result.status is None]:
        raise grader.unsound("its tests run past a limit with the reference", results, stuck[0])
    if "passed" not in outcomes.values():
        raise grader.unsound("no test passes with the reference", results, results[0])


def _outcomes(commands: Sequence[str], results: Sequence[CommandResult]) -> dict[str, str]:
    """A command that reports no tests stands as one."""
    outcomes: dict[str, str] = {}
    for command, result in zip(commands, results, strict=True):
        outcomes |= result.tests or {command: "passed" if result.status == 0 else "failed"}
    return outcomes


async def _as_graded(task: Task, solution: Transcript | None, tools: Tools, repeats: int) -> Proof:
    idle = await grade(task, Outcome.OK, Transcript(), tools)
    solved = [await grade(task, Outcome.OK, solution, tools) for _ in range(repeats)] if solution else []
    if broken := next((verdict for verdict in (*solved, idle) if verdict.score is None), None):
        return Proof(problems=(broken.reason,), log=(broken.details or {}).get("log", ""))
    problems, log = [], ""
    if idle.score:
        problems.append(f"doing nothing scores {idle.score:g}: {idle.reason}")
    if len({verdict.score for verdict in solved}) > 1:
        problems.append("results are not stable: the known solution's score varies")
    elif solved and not task.passes(solved[0].score or 0):
        what = "the reference" if task.workspace or task.reference else "the answer key"
        problems.append(f"{what} does not pass its own grader: {solved[0].reason}")
        log = (solved[0].details or {}).get("log", "")
    if solved:
        return Proof(problems=tuple(problems), log=log)
    if task.workspace:
        problems.append('nothing shows that it can be solved. Give it a "reference_patch".')
        return Proof(problems=tuple(problems))
    return Proof(problems=tuple(problems), warnings=('no solution is known to try. Give it a "reference".',))
