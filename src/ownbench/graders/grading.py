"""From a task to its grader, and from a trial to its verdict."""

import msgspec

from ownbench.graders.number import is_numeric_key
from ownbench.graders.protocol import Grader, Tools
from ownbench.plugins import Registry
from ownbench.records import Grading, Outcome, Task, Transcript, Verdict
from ownbench.sandbox import SandboxError
from ownbench.text import excerpt, well_formed
from ownbench.validation import as_data

GRADERS: Registry[type[Grader]] = Registry(
    "grader",
    "ownbench.graders",
    {
        "abstain": "ownbench.graders.abstain:Abstain",
        "assertions": "ownbench.graders.assertions.grader:Assertions",
        "choice": "ownbench.graders.choice:Choice",
        "contains": "ownbench.graders.contains:Contains",
        "exact": "ownbench.graders.exact:Exact",
        "function": "ownbench.graders.function:Function",
        "json": "ownbench.graders.structured:Json",
        "judge": "ownbench.graders.judge:Judge",
        "judged-assertions": "ownbench.graders.assertions.grader:JudgedAssertions",
        "number": "ownbench.graders.number:Number",
        "regex": "ownbench.graders.pattern:Regex",
        "review": "ownbench.graders.golden.review:Review",
        "table": "ownbench.graders.table.grader:Table",
        "verifier": "ownbench.graders.verifier:Verifier",
        "tests": "ownbench.graders.golden.tests:Tests",
        "trap": "ownbench.graders.golden.trap:Trap",
        "written-tests": "ownbench.graders.golden.written_tests:WrittenTests",
        "script": "ownbench.graders.script:Script",
    },
)


def usual_grader(answers: tuple[str, ...], choices: tuple[str, ...]) -> str:
    if choices:
        return "choice"
    return "number" if answers and all(map(is_numeric_key, answers)) else "contains"


def grader_for(grading: Grading) -> Grader:
    kind = GRADERS[grading.kind]
    return msgspec.convert(grading.options, kind) if grading.options else kind()


async def grade(task: Task, outcome: Outcome, transcript: Transcript, tools: Tools) -> Verdict:
    """Never raises: a grader that breaks leaves the trial ungraded, and says why."""
    if task.pending:
        return Verdict(None, "it waits for its answer")
    try:
        verdict = await grader_for(task.grading).examine(task, transcript, tools)
    except SandboxError as error:
        verdict = Verdict(None, str(error), details={"log": error.log} if error.log else None)
    except Exception as error:
        verdict = Verdict(None, f"the {task.grading.kind} grader failed: {excerpt(repr(error), 300)}")
    reason = (
        verdict.reason
        if outcome is Outcome.OK or transcript.output.strip()
        else f"{outcome}: {verdict.reason}"
    )
    return msgspec.structs.replace(
        verdict,
        reason=well_formed(reason),
        extracted=well_formed(verdict.extracted or ""),
        hard_fail=verdict.hard_fail and well_formed(verdict.hard_fail),
        flags=tuple(map(well_formed, verdict.flags)),
        details=verdict.details and as_data(verdict.details),
    )
