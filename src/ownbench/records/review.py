"""Blind rounds, their rubrics and their scores."""

from ownbench.records.base import Record
from ownbench.records.journal import Entry

USUAL_GAP = 0.3


class Criterion(Record, frozen=True, kw_only=True):
    name: str
    most: int
    """It is scored in whole points from 0 to this."""
    guidance: str = ""
    levels: dict[int, str] | None = None
    """What earns each number of points, where the rubric says."""


class Rubric(Record, frozen=True, kw_only=True):
    title: str
    guidance: str = ""
    criteria: tuple[Criterion, ...]
    hard_fails: tuple[str, ...] = ()
    """Any one of these makes the score 0."""

    @property
    def most(self) -> int:
        return sum(criterion.most for criterion in self.criteria)


class Item(Record, frozen=True, kw_only=True):
    """One trial in a round. Until the reveal, reviewers learn only its `id` and its task."""

    id: str
    trial: str
    task: str
    config: str
    rubric: int = 0
    """Its position among the round's."""


class Round(Entry, frozen=True, kw_only=True):
    suite: str
    run: str
    """The run that holds the tasks as they stood."""
    reviewers: tuple[str, ...]
    rubrics: tuple[Rubric, ...]
    items: tuple[Item, ...]
    """In order of their random ids."""
    gap: float = USUAL_GAP
    """Totals that are this share of the rubric's points apart, or more, are queued for discussion."""
    unshown: dict[str, int] | None = None
    """By configuration, the tasks that were passed over because its trials had no reply and no diff."""

    @property
    def topic(self) -> str:
        return self.suite


class Mark(Entry, frozen=True, kw_only=True):
    """One reviewer's form for one item, as it stood when it was saved. The last one holds."""

    round: str
    item: str
    reviewer: str
    by_model: bool = False
    """A judge model's marks never mix with people's."""
    points: dict[str, int]
    """By criterion. One that is not scored yet is left out."""
    hard_fails: tuple[str, ...] = ()
    notes: str = ""
    interventions: int | None = None
    cost_usd: float | None = None
    after_reveal: bool = False
    """It is known to have been made after the reveal, whatever `written` says."""
    imported_late: bool = False
    """It came in after the reveal, from a file that dates it before."""

    @property
    def topic(self) -> str:
        return self.round

    def total(self, rubric: Rubric) -> int | None:
        """`None` until the form is complete."""
        if self.hard_fails:
            return 0
        is_complete = all(criterion.name in self.points for criterion in rubric.criteria)
        return sum(self.points[criterion.name] for criterion in rubric.criteria) if is_complete else None


class Reveal(Entry, frozen=True, kw_only=True):
    round: str

    @property
    def topic(self) -> str:
        return self.round
