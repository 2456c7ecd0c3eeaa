"""From a task to its grader, and from a trial to its verdict."""

import msgspec

from ownbench.graders.number import is_numeric_key
from ownbench.graders.protocol import Grader, Tools
from ownbench.graders.reading import without_reasoning
from ownbench.plugins import Registry
from ownbench.records import Grading, Outcome, Task, Transcript, Verdict
from ownbench.text import excerpt, well_formed

GRADERS: Registry[type[Grader]] = Registry(
    "grader",
    "ownbench.graders",
    {
        "abstain": "ownbench.graders.abstain:Abstain",
        "choice": "ownbench.graders.choice:Choice",
        "contains": "ownbench.graders.contains:Contains",
        "exact": "ownbench.graders.exact:Exact",
        "function": "ownbench.graders.function:Function",
        "json": "ownbench.graders.structured:Json",
        "judge": "ownbench.graders.judge:Judge",
        "number": "ownbench.graders.number:Number",
        "regex": "ownbench.graders.pattern:Regex",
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
    reply = without_reasoning(well_formed(transcript.output))
    if not reply:
        reason = "the reply holds only reasoning" if transcript.output.strip() else "the reply is empty"
        return Verdict(0.0, reason if outcome is Outcome.OK else f"{outcome}: {reason}", "")
    try:
        verdict = await grader_for(task.grading).grade(task, reply, tools)
    except Exception as error:
        verdict = Verdict(None, f"the {task.grading.kind} grader failed: {excerpt(repr(error), 300)}")
    extracted = excerpt(reply, 200) if verdict.extracted is None else verdict.extracted
    return msgspec.structs.replace(
        verdict, reason=well_formed(verdict.reason), extracted=well_formed(extracted)
    )
