"""What a reader of other people's results is, and what it hands back. Unknown is `None`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.records import Amount, ByHand, Effort, Outcome, Positive, Record, Share, Usage


class OutsideConfig(Record, frozen=True):
    name: str
    """Empty where the file does not say, so that the user has to."""
    model: str | None = None
    harness: str | None = None
    tags: tuple[str, ...] = ()
    effort: Effort | None = None
    temperature: Amount | None = None


class OutsideTask(Record, frozen=True):
    id: str
    """It pairs the trials of different configurations."""
    prompt: str | None = None
    answer: str | None = None
    points: Positive | None = None
    pass_threshold: Share | None = None
    must_pass: bool | None = None
    category: str | None = None
    difficulty: str | None = None
    human_minutes: Amount | None = None
    date: str | None = None
    """YYYY-MM-DD."""
    metadata: dict[str, Any] | None = None
    """Other columns, as plain JSON. One whose value varies between a task's trials is dropped."""


class OutsideTrial(Record, frozen=True, kw_only=True):
    config: OutsideConfig
    task: OutsideTask
    score: float | None
    """From 0 to 1. With `None` the trial is missing, and `reason` says why."""
    attempt: int | None = None
    """From 0 or from 1. Without numbers, each trial of a task is another attempt."""
    reason: str | None = None
    outcome: Outcome = Outcome.OK
    hard_fail: str | None = None
    """The breach, in words."""
    output: str = ""
    extracted: str | None = None
    cost_usd: float | None = None
    usage: Usage | None = None
    seconds: float | None = None
    when: datetime | None = None
    """When it finished. A time with no zone is taken for UTC."""
    tests: str | None = None
    """Such as "7/7"."""
    rubric: Any = None
    """A score or several, which are kept and not counted."""
    about_rubric: dict[str, Any] | None = None
    """Its total, and whether it was changed after a reveal, under the names that an export gives them."""
    by_hand: ByHand | None = None
    id: str | None = None
    """Only for a trial that ownbench exported."""
    place: str = ""
    """What errors call it: the file and line."""


class Log(NamedTuple):
    """The trials of one suite, from one run or from runs that add up."""

    suite: str | None
    """The benchmark's name, the same for every model. `None` leaves it to the file's name and its tasks."""
    trials: Iterable[OutsideTrial]
    """Read once, so it may be a generator."""
    notes: Sequence[str] = ()
    """Sentences for the user. They are read after `trials`, which may add to them."""


class Hints(NamedTuple):
    name: str
    """What errors call the path."""
    columns: Mapping[str, str]
    """From --column. Where a log has several scorers or metrics, "score" names the one to take."""


class Reader(NamedTuple):
    recognises: Callable[[Path], bool]
    """Of a file or a folder. It never raises. A folder that no reader knows is searched for what they do."""
    read: Callable[[Path, Hints], Iterable[Log]]
    """Oldest first. Bad input raises `InputError`."""
