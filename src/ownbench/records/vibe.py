"""Impressions from daily use. They never enter a score."""

from datetime import date

from ownbench.records.journal import Entry


class Vibe(Entry, frozen=True, kw_only=True):
    day: date
    good: bool
    what: str
    config: str | None = None
    """Its name in ownbench.yaml, if it was given by one."""
    model: str | None = None
    harness: str | None = None
    version: str | None = None
    """The harness's."""
    task_type: str | None = None
    behaviour: str | None = None
    first_used: date | None = None
    """When use of this model and harness began, if that was before the log."""


class VibeRetraction(Entry, frozen=True, kw_only=True):
    vibe: str
