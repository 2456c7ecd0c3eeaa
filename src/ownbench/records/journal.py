"""What people have said and decided, beside the trials."""

import time

import msgspec

from ownbench.records.base import Record, new_id


class Entry(Record, frozen=True, kw_only=True):
    """It is stored under its class's name, which therefore never changes."""

    id: str = msgspec.field(default_factory=new_id)
    written: float = msgspec.field(default_factory=time.time)
    """Seconds since 1970."""

    @property
    def topic(self) -> str:
        """What it is looked up by."""
        return ""
