"""Days and spans of days, as people write them."""

import calendar
import re
from datetime import UTC, date, datetime, timedelta

from ownbench.errors import InputError
from ownbench.text import excerpt

_DAYS = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}
_AGO = re.compile(r"(\d{1,3})[ .]?(day|week|month|year)s?(?:[ .]ago)?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.])(\d\d?)(?:\2(\d\d?)(?:[ t]\d\d?:.*)?)?)?")


def days_of(written: str, place: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a day. "3 weeks" is the day that long ago."""
    text = written.strip().lower()
    if ago := _AGO.fullmatch(text):
        day = datetime.now(UTC).date() - timedelta(days=int(ago[1]) * _DAYS[ago[2]])
        return day, day
    try:
        if not (parts := _YEAR_FIRST.fullmatch(text)):
            return date.fromisoformat(text.upper()), date.fromisoformat(text.upper())
        year, last_month = int(parts[1]), int(parts[3] or 12)
        last_day = int(parts[4] or calendar.monthrange(year, last_month)[1])
        return date(year, int(parts[3] or 1), int(parts[4] or 1)), date(year, last_month, last_day)
    except ValueError:
        problem = f'"{excerpt(written)}" is not a date. Write 2024-06-30, 2024 or "3 years".'
        raise InputError(problem, place) from None
