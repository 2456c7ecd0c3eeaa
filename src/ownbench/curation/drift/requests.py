"""Finding the user's words and their day in one record of a log."""

import contextlib
import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from ownbench.errors import InputError
from ownbench.text import column_key, excerpt, without_colour

_QUERY = """query user_query question prompt user_message user_input user_prompt messages input instruction
utterance search_query q conversation conversations contents message text content request body"""
_DATE = "date timestamp @timestamp time created_at createdat created datetime start_time ts day"
USUAL = {"query": tuple(_QUERY.split()), "date": tuple(_DATE.split())}
"""Columns' names, the likeliest first."""

WRAPPERS = ("request", "body", "request_body", "payload", "params", "inputs", "data")
_USERS = ("user", "human", "customer")
_MACHINES = ("assistant", "system", "developer", "tool", "function", "model", "ai", "gpt")
_DEEPEST = 8
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_SPELLED = (
    re.compile(rf"\b(?P<day>\d\d?)[ /-]{_MONTH}[ /-](?P<year>\d{{4}})"),
    re.compile(rf"\b{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})"),
)
_EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")


def value_at(record: Mapping[str, Any], column: str) -> Any:
    """A column, or a path such as request.body.text."""
    if column in record:
        return record[column]
    value: Any = record
    for step in column.split("."):
        value = _keyed(value).get(step) if isinstance(value := _unpacked(value), Mapping) else None
    return value


def query_in(value: Any, depth: int = 0) -> str:
    """Of a chat request, the user's last turn, since the earlier ones were logged in their time."""
    value = _unpacked(value)
    if isinstance(value, str):
        return without_colour(value).strip()
    if depth > _DEEPEST:
        return ""
    if isinstance(value, list):
        texts = (query_in(each, depth + 1) for each in value)
        if any(isinstance(each, Mapping) and _speaker(each) for each in value):
            return next(filter(None, reversed(list(texts))), "")
        return "\n".join(filter(None, texts))
    if not isinstance(value, Mapping) or not is_users(value) or value.get("type") == "tool_result":
        return ""
    keyed = _keyed(value)
    names = (*USUAL["query"], *WRAPPERS, "parts", *(["value"] if _speaker(value) else []))
    return next(filter(None, (query_in(keyed[name], depth + 1) for name in names if name in keyed)), "")


def is_users(record: Mapping[str, Any]) -> bool:
    """Not a turn of the model, the system or a tool. Any other role may be the user's job."""
    return _speaker(record) not in _MACHINES


def day_of(value: Any, place: str) -> date:
    """The day as written, or in UTC for Unix time."""
    text = str(value).strip()
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC).date()
    try:
        if parts := _YEAR_FIRST.match(text):
            return date(*map(int, parts.groups()))
        for form in _SPELLED:
            if parts := form.search(text.lower()):
                return date(int(parts["year"]), _MONTHS.index(parts["month"]) + 1, int(parts["day"]))
        return datetime.fromisoformat(text).date()
    except ValueError:
        mend = "Write it year first or as Unix time, or name another column with --column date=NAME."
        raise InputError(f'"{excerpt(text, 40)}" is not a clear date. {mend}', place) from None


def _speaker(turn: Mapping[str, Any]) -> str:
    if role := turn.get("role"):
        return str(role).lower()
    other = turn.get("from") or turn.get("type")
    return other if other in (*_USERS, "gpt", "ai", "system") else ""


def _keyed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {column_key(str(key)): value for key, value in values.items()}


def _unpacked(value: Any) -> Any:
    """A table's cell may hold a whole request as JSON. Other JSON is something that a user pasted."""
    if isinstance(value, str) and value.startswith(("[", "{")) and '"role"' in value:
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
