"""Boxes that look like the real ones and hide nothing.

A page borrows the boxes of one really redacted page, so count, size, place and colour go together as they
really do. It picks that page by rendezvous hashing: a new page with no redaction changes no other, and the
n-th redacted page changes about one in n.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple, replace
from PIL import Image

from ownbench.curation.redaction.ink import Mask, writing_on
from ownbench.curation.redaction.outcome import Box
from ownbench.curation.redaction.regions import SIDES
from ownbench.records import Size, digest

_TRIES = 8
_MOST_MOVED_TRIES = 24
_SLACK = 0.2
"""How far a decoy strays from its model, as a share of the model's shorter side."""


class Model(NamedTuple):
    """A page with real redactions."""

    key: str
    size: Size
    boxes: Sequence[Box]


class Placed(NamedTuple):
    boxes: Sequence[Box]
    moved: bool
    """Whether they had to leave the places where real ones fall."""


class Room:
    """Where on a page a decoy may go: in the allowed areas if there are any, and otherwise on blank paper."""

    def __init__(self, page: Image.Image, allowed: Sequence[Box], kept: Sequence[Box]) -> None:
        self.size = page.size
        self._barred = np.ones(page.size[::-1], bool) if allowed else writing_on(page)
        for box in allowed:
            self._barred[box.area] = False
        for box in kept:
            self._barred[box.area] = True

    def holds(self, box: Box) -> bool:
        under = self._barred[box.area]
        return under.shape == (box.height, box.width) and not under.any()

    def nearest(self, boxes: Sequence[Box], step: int) -> list[Box]:
        """Each box at the closest free place on a grid of `step` pixels, or none unless all fit."""
        barred, placed = self._barred.copy(), []
        for box in boxes:
            rows, columns = np.nonzero(_free_corners(barred, box, step))
            if not rows.size:
                return []
            best = np.argmin((rows * step - box.y) ** 2 + (columns * step - box.x) ** 2)
            placed.append(replace(box, x=int(columns[best]) * step, y=int(rows[best]) * step))
            barred[placed[-1].area] = True
        return placed


class Decoys:
    def __init__(self, models: Sequence[Model], seed: int) -> None:
        self._models = models
        self._seed = seed
        boxes = [box for model in models for box in model.boxes]
        self._repeated = {box for box, count in Counter(boxes).items() if count > 1 or len(models) == 1}
        seen = Counter((side, getattr(box, side)) for box in boxes for side in SIDES)
        # Two boxes of many may agree on a side by chance.
        self._usual = {length for length, count in seen.items() if count >= max(2, len(models) / 2)}
        # Among boxes that were all typed in tens, one at 123 would stand out.
        self._step = math.gcd(10, *(length for _, length in seen))

    def place(self, key: str, room: Room) -> Placed:
        """No boxes, if there is no room for them."""
        for boxes in self._candidates(key, room.size):
            if all(map(room.holds, boxes)):
                return Placed(boxes, moved=False)
        distinct = dict.fromkeys(self._candidates(key, room.size))
        for boxes in list(distinct)[:_MOST_MOVED_TRIES]:
            if moved := room.nearest(boxes, self._step):
                return Placed(moved, moved=True)
        return Placed((), moved=False)

    def _candidates(self, key: str, size: Size) -> Iterator[tuple[Box, ...]]:
        def rank(model: Model) -> tuple[bool, str]:
            is_turned = (model.size[0] > model.size[1]) != (size[0] > size[1])
            return is_turned, digest([self._seed, key, model.key])

        for model in sorted(self._models, key=rank):
            chance = random.Random(rank(model)[1])
            for _ in range(_TRIES):
                yield tuple(_scaled(self._varied(box, chance), model.size, size) for box in model.boxes)

    def _varied(self, box: Box, chance: random.Random) -> Box:
        """What real boxes share is copied exactly. What differs among them differs in a decoy too."""
        lengths = {}
        for side in SIDES:
            length = getattr(box, side)
            # Only `random` keeps its sequence across versions of Python.
            stray = (2 * chance.random() - 1) * max(_SLACK * min(box.width, box.height), self._step)
            if box not in self._repeated and (side, length) not in self._usual:
                lengths[side] = length + round(stray / self._step) * self._step
        return replace(box, **lengths)


def _scaled(box: Box, old: Size, new: Size) -> Box:
    """The same share of another page."""
    x, y, width, height = (
        round(length * to / whole) for length, whole, to in zip(astuple(box), old * 2, new * 2, strict=False)
    )
    return Box(max(x, 0), max(y, 0), max(width, 1), max(height, 1), box.colour)


def _free_corners(barred: Mask, box: Box, step: int) -> Mask:
    """Whether the box would be clear with its top left at each point of the grid, by a summed-area table."""
    sums = np.pad(barred.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
    rows = sums[box.height :: step] - sums[: -box.height : step]
    free: Mask = rows[:, box.width :: step] == rows[:, : -box.width : step]
    return free
