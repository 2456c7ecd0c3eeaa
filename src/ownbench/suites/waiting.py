"""How a task says that its answer lies in the future."""

from collections.abc import Mapping
from typing import Any

from ownbench.errors import InputError
from ownbench.suites.fields import as_date
from ownbench.validation import Section, as_cell, convert


def waiting_fields(
    own: Section, defaults: Section, columns: Mapping[str, Any], answered: bool
) -> dict[str, Any]:
    """`forecast`, `pending` and `resolves`, for a task that has them. Filling in the answer ends the wait."""
    said = own if "pending" in own else defaults
    dated = own if "resolves" in own else defaults
    resolves = as_date(dated["resolves"], dated.place_of("resolves")) if "resolves" in dated else None
    if "pending" in said:
        waits = convert(bool, said["pending"], "pending", said.place_of("pending"))
    else:
        waits = bool(resolves) or as_cell(columns.get("pending")).lower() in ("true", "yes")
    if waits and not resolves and (cell := as_cell(columns.get("resolves"))):
        try:
            resolves = as_date(cell, own.place)
        except InputError:
            if not answered:  # with an answer, these may be a table's own columns that mean something else
                raise
    if not (waits or resolves):
        return {}
    return {"forecast": True, "pending": waits and not answered, "resolves": resolves}
