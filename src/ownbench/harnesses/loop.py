"""A small, neutral agent: the same prompt and the same four tools for every model."""

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.harnesses import loop_tools
from ownbench.harnesses.agent import Agent, Session
from ownbench.harnesses.protocol import Services
from ownbench.providers import Conversation, check_tools
from ownbench.records import Attempt, Config, Outcome
from ownbench.sandbox import Box

VERSION = "2"
"""Raise this with any change to the prompt, the tools or the limits, so that old trials are kept apart."""
MOST_STEPS = 200
_MOST_STALLS = 3
_SYSTEM = (
    "You are working on a task in the folder {folder}. Use the tools to inspect it, change it and run "
    "commands. Nobody can answer questions. When you have finished, reply without calling a tool."
)
_CUT_OFF = "Your last reply reached the token limit and was dropped. Go on in smaller steps."
_EMPTY = "Your last reply was empty. Call a tool, or say that you have finished."


class Loop(Agent):
    def __init__(self, config: Config, services: Services) -> None:
        super().__init__(config, services)
        assert self.client
        check_tools(self.client.provider)

    @classmethod
    def resolve(cls, config: Config) -> Config:
        if config.login or config.command:
            raise InputError('the loop harness takes no "login" or "command". Remove it.')
        return replace(config, harness_version=VERSION)

    async def drive(self, box: Box, session: Session) -> None:
        system = "\n\n".join(filter(None, [_SYSTEM.format(folder=box.places.app), session.prompt.system]))
        conversation = Conversation(
            session.meter, replace(session.prompt, system=system), loop_tools.described()
        )
        try:
            session.breach = await _work(conversation, box, session)
        finally:
            await session.meter.settle()


async def _work(conversation: Conversation, box: Box, session: Session) -> str | None:
    """Returns the limit that the agent ran past, if any."""
    stalls = 0
    for _ in range(MOST_STEPS):
        if not (turn := await conversation.next_turn()):
            return "more than the model's context"
        session.message = turn.text.strip() or session.message
        if turn.outcome is Outcome.REFUSED:
            session.meter.stop(Attempt(outcome=Outcome.REFUSED))
            return None
        cut_off = turn.outcome is Outcome.TRUNCATED
        if turn.calls and not cut_off:
            conversation.answer(turn, [await loop_tools.answer(call, box, session) for call in turn.calls])
            stalls = 0
        elif turn.text.strip() and not cut_off:
            return None
        elif (stalls := stalls + 1) < _MOST_STALLS:
            conversation.tell(_CUT_OFF if cut_off else _EMPTY)
        else:
            return f"the whole token limit {stalls} times in a row" if cut_off else None
    return f"more than {MOST_STEPS} steps"
