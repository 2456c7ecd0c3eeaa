"""A configuration's {$ref: "#/path"}, which stands for another part of it."""

import itertools
from functools import reduce
from typing import Any

from ownbench.errors import InputError
from ownbench.validation import Section, as_cell

_MOST = 100_000


def with_pointers_followed(config: Section) -> Section:
    """A pointer to nothing stays, since it may be a JSON Schema's own."""
    count = itertools.count()

    def followed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(followed, value))
        if not isinstance(value, Section):
            return value
        own = Section(value.place, {key: followed(item) for key, item in value.items()})
        own.places = value.places
        pointer = as_cell(value.get("$ref"))
        if not pointer.startswith("#/") or (found := reduce(_child, pointer.split("/")[1:], config)) is None:
            return own
        if next(count) > _MOST:
            raise RecursionError
        del own["$ref"]
        target = followed(found)
        return Section(target.place, target | own) if isinstance(target, Section) else target

    try:
        whole: Section = followed(config)
    except RecursionError:
        raise InputError('its "$ref"s repeat without end, or nearly. Write them out.', config.place) from None
    return whole


def _child(value: Any, step: str) -> Any:
    if isinstance(value, list):
        return value[int(step)] if step.isdecimal() and int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else None
