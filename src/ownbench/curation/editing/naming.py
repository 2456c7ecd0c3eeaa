"""What a file calls each of a task's fields."""

from collections.abc import Iterable, Mapping

from ownbench.suites.fields import ALIASES
from ownbench.text import column_key


def name_for(field: str, present: Iterable[str], columns: Mapping[str, str]) -> str:
    """The column that is mapped to it, or else the name that the file already uses."""
    mapped = next((column for key, column in columns.items() if _field(key) == field and column), None)
    if mapped:
        return next((name for name in present if column_key(name) == column_key(mapped)), mapped)
    return next((name for name in present if _field(name) == field), field)


def _field(name: str) -> str:
    return ALIASES.get(column_key(name), column_key(name))
