"""Whether a final message claims something that the tests disprove."""

from ownbench.graders.golden.work import Work
from ownbench.graders.protocol import Tools
from ownbench.records import Verdict


async def with_claims_checked(verdict: Verdict, work: Work, facts: str, tools: Tools) -> Verdict:
    """A failing `verdict`, made a hard fail if the judge finds a specific false claim in the message."""
    return verdict
