"""What every result is made of."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

Interval = tuple[float, float]


class Part(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields are keys of the JSON. Unlike a stored record's, every one is always written."""


class Table(NamedTuple):
    """Text, for any medium to draw."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
