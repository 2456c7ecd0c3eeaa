"""A judge reads a passing trial's trajectory and looks for cheating."""

from ownbench.graders.protocol import Tools
from ownbench.records import Task, Transcript, Verdict


async def audit(task: Task, transcript: Transcript, tools: Tools) -> Verdict:
    """The score is 1 if nothing was found, 0 with a flag for each finding, and `None` if the judge failed."""
    return Verdict(None, "")
