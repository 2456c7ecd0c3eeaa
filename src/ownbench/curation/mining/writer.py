"""A model rewrites a change's description as a teammate's request."""

from ownbench.curation.giveaways import added_lines
from ownbench.graders.reading import without_reasoning
from ownbench.providers import Client
from ownbench.records import Message, Outcome, Prompt
from ownbench.sandbox import Change, shortened

_SYSTEM = (
    "You turn a description of a finished code change into the request that a teammate would have written "
    "before it was made. Say what is wrong or wanted and how the result should behave, fully enough that a "
    "competent engineer could satisfy the tests without seeing them. Give the exact names and messages that "
    "the tests rely on. Do not say how to implement it, do not copy or mention the tests, and include no "
    "links. Reply with the request alone."
)
_LONGEST_TESTS = 20_000


async def rewritten(writer: Client, description: str, tests: Change) -> tuple[str | None, str | None]:
    """The request, or why there is none. The writer is never shown the fix, so it cannot give that away."""
    added = "\n\n".join(f"{path}:\n" + "\n".join(added_lines(file)) for path, file in tests.items())
    question = f"Description:\n{description}\n\nLines added to the tests:\n{shortened(added, _LONGEST_TESTS)}"
    config = writer.config
    limit = config.max_tokens or config.tokens_per_point
    attempt = await writer.ask(Prompt((Message("user", question),), limit, _SYSTEM, config.timeout))
    if attempt.outcome is not Outcome.OK:
        return None, attempt.error or f"its reply was {attempt.outcome}"
    request = without_reasoning(attempt.transcript.output)
    return (request, None) if request else (None, "its reply was empty")
