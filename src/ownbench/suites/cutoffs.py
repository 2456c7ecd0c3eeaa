"""The day on which a model's training data ends."""

import calendar
import re
from datetime import date

from ownbench.errors import InputError
from ownbench.text import excerpt


def read_cutoff(written: object, place: str) -> str:
    """As YYYY-MM-DD. Makers usually state a month, which stands for its last day."""
    text = str(written).strip()
    try:
        if not re.fullmatch(r"\d{4}-\d\d", text):
            return date.fromisoformat(text).isoformat()
        first = date.fromisoformat(f"{text}-01")
    except ValueError:
        raise InputError(f'write the cut-off "{excerpt(text)}" as YYYY-MM-DD or YYYY-MM.', place) from None
    return first.replace(day=calendar.monthrange(first.year, first.month)[1]).isoformat()
