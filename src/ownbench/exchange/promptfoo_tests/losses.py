"""What does not carry over."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ownbench.records import Record


class CannotCarry(Exception):
    """Sound in promptfoo, but with no equal here. The message is the reason."""


class Loss(Record, frozen=True):
    place: str
    what: str
    reason: str
    times: int
    """How many tests it touches, where they share it."""


class Losses:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str, str]] = Counter()

    def add(self, place: str, what: str, reason: str) -> None:
        self._counts[place, what, reason] += 1

    @contextmanager
    def noting(self, place: str, what: str) -> Iterator[None]:
        try:
            yield
        except CannotCarry as reason:
            self.add(place, what, str(reason))

    def listed(self) -> tuple[Loss, ...]:
        return tuple(Loss(*loss, times) for loss, times in self._counts.items())
