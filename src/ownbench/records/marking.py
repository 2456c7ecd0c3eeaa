"""What lets a reviewer's form be filled in from several tabs, machines and files at once."""

from ownbench.records.journal import Entry


class FormTimes(Entry, frozen=True, kw_only=True):
    """When each field of a `Mark` was last set, by its reviewer's clock."""

    round: str
    reviewer: str
    item: str
    mark: str
    times: dict[str, float]
    typed: dict[str, str] | None = None
    """By field, a hash of what the last table that was imported held."""

    @property
    def topic(self) -> str:
        return f"{self.round}/{self.reviewer}"
