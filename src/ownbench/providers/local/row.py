"""One reply in the making."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from ownbench.records import Outcome

_GUESS_SIZES = (128, 32, 8)


@dataclass(eq=False)
class Row:
    tokens: list[int]
    """The prompt, and then the reply so far."""
    prompt_length: int
    limit: int
    endings: Collection[int]
    pick: Callable[[list[int], Any], int]
    """The next token, from the tokens so far and the logits."""
    outcome: Outcome | None = None
    guess: list[int] = field(default_factory=list)
    """How the reply goes on if it keeps repeating itself."""
    seen: int = 0
    """How many of the tokens are in the cache."""
    cache: Any = None
    """It may be shared with other rows, and is then padded on the left."""
    slot: int = 0
    seconds: float = 0.0
    """This row's share of the model's time."""
    _spelled: str = ""
    """The reply with a character for each token, which makes searching it fast."""

    @property
    def written(self) -> int:
        return len(self.tokens) - self.prompt_length

    def extend(self, logits: Any, guess: list[int]) -> None:
        """Take one token, and one more for each guessed token that the model picks too."""
        for scores, guessed in zip(logits, [*guess, None], strict=True):
            token = self.pick(self.tokens, scores)
            self.tokens.append(token)
            self._spelled += chr(token)
            if token in self.endings:
                self.outcome = Outcome.OK
            elif self.written >= self.limit:
                self.outcome = Outcome.TRUNCATED
            if self.outcome or token != guessed:
                break
        self.guess = self._repetition()[: max(0, self.limit - self.written - 1)]

    def _repetition(self) -> list[int]:
        for size in _GUESS_SIZES:
            if (earlier := self._spelled.rfind(self._spelled[-size:], 0, -1)) >= 0:
                cycle = self.tokens[self.prompt_length + earlier + size :]
                return (cycle * (size // len(cycle) + 1))[:size]
        return []
