"""A conversation with tools, in the provider's own protocol."""

from collections.abc import Sequence

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.providers import documents
from ownbench.providers.dialects import DIALECTS, Dialect, Tool, ToolCall, ToolResult
from ownbench.providers.documents import Json
from ownbench.providers.http import MALFORMED
from ownbench.providers.meter import Meter
from ownbench.providers.protocol import Provider
from ownbench.records import Attempt, Outcome, Prompt, Record

_IMAGE_DROPPED = "The model could not take this image."


class Turn(Record, frozen=True):
    outcome: Outcome
    text: str
    calls: tuple[ToolCall, ...]
    echo: list[Json]


def check_tools(provider: Provider) -> None:
    """Raise `InputError` if this model cannot be given tools."""
    if not hasattr(provider, "dialect"):
        raise InputError(f"{provider.config.provider}/ models cannot call tools. Name another provider.")
    if check := getattr(provider, "check_tools", None):
        check()


class Conversation:
    def __init__(self, meter: Meter, prompt: Prompt, tools: Sequence[Tool]) -> None:
        assert meter.client
        self._meter = meter
        self._provider = meter.client.provider
        self._dialect: Dialect = DIALECTS[getattr(self._provider, "dialect", "")]
        self._prompt = prompt
        self._tools = tools
        self._history: list[Json | list[ToolResult]] = []

    async def next_turn(self) -> Turn | None:
        """`None` if the context is full, or the meter has halted."""
        call = await self._meter.request(
            self._dialect, self._encode, self._provider.send, self._prompt.max_tokens
        )
        if self._meter.halt:
            return None
        if not call.reply:
            if self._dropped_images():
                return await self.next_turn()
            if call.error and call.error.excess != "context":
                self._meter.stop(Attempt(outcome=Outcome.ERROR, error=str(call.error)))
            return None
        try:
            reply = documents.decode(call.reply.document or b"")
            said = list(self._dialect.said(reply))
            text = "".join(each for each in said if isinstance(each, str))
            calls = tuple(each for each in said if isinstance(each, ToolCall))
            return Turn(call.reply.outcome, text, calls, self._dialect.echo(reply))
        except MALFORMED:
            self._meter.stop(Attempt(outcome=Outcome.ERROR, error="the reply's tool calls cannot be read"))
            return None

    def answer(self, turn: Turn, results: list[ToolResult]) -> None:
        self._history += [*turn.echo, results]

    def tell(self, text: str) -> None:
        self._history.append(self._dialect.user_turn(text))

    def _encode(self, limit: int | None) -> bytes:
        prompt = replace(self._prompt, max_tokens=limit or self._prompt.max_tokens)
        request = self._dialect.with_tools(documents.decode(self._provider.encode(prompt)), self._tools)
        for entry in self._history:
            request[self._dialect.turns] += (
                self._dialect.answers(entry) if isinstance(entry, list) else [entry]
            )
        return documents.sanitized(request, ())[1]

    def _dropped_images(self) -> bool:
        """A model with no sight, or an image that it rejects, would otherwise fail every later request."""
        dropped = False
        for results in (entry for entry in self._history if isinstance(entry, list)):
            for at, result in enumerate(results):
                if result.image:
                    results[at], dropped = replace(result, image=None, text=_IMAGE_DROPPED, failed=True), True
        return dropped
