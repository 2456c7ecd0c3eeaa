"""What a judge model was asked in a round, and what came of it."""

from ownbench.records.journal import Entry
from ownbench.records.money import Usage


class Judgement(Entry, frozen=True, kw_only=True):
    """One request, whether or not it gave a mark."""

    round: str
    item: str
    judge: str
    """The `reviewer` of its marks."""
    key: str
    """A hash of the judge's configuration and instructions."""
    model: str | None
    served_model: str | None = None
    usage: Usage | None = None
    cost_usd: float | None = None
    answered: bool = False
    """Whether the model did work on it, so that a cost of `None` is unknown rather than nothing."""
    problem: str | None = None
    """Why it gave no mark."""

    @property
    def topic(self) -> str:
        return self.round


class JudgeExchange(Entry, frozen=True, kw_only=True):
    """The bulky half of a judgement."""

    judgement: str
    output: str
    request: str | None
    """The JSON body as sent, less the contents of the task's files."""
    reply: str | None

    @property
    def topic(self) -> str:
        return self.judgement
