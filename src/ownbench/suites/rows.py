"""From a table's row to the fields of a task."""

import json
import re
from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

from ownbench.errors import InputError, suggestion
from ownbench.suites.documents import parse_yaml
from ownbench.suites.tasks import ALIASES, KEYS
from ownbench.text import column_key
from ownbench.validation import Bare, Section

_NUMERIC = ("answer", "points", "timeout", "pass_threshold", "human_minutes")


class Columns:
    """Which column fills which field. Columns that fill none are metadata."""

    def __init__(self, mapping: Mapping[str, str], place: str) -> None:
        self._mapped = {}
        for written, column in mapping.items():
            field = ALIASES.get(column_key(written), column_key(written))
            if field not in KEYS:
                raise InputError(f'a task has no field "{written}". {suggestion(written, KEYS)}', place)
            self._mapped[field] = column_key(column)
        self._layouts: dict[tuple[str, ...], dict[str, str]] = {}

    @property
    def expected(self) -> set[str]:
        return {*KEYS, *ALIASES, *self._mapped.values()}

    @property
    def numeric(self) -> set[str]:
        usual = {name for name in (*_NUMERIC, *ALIASES) if ALIASES.get(name, name) in _NUMERIC}
        return usual | {column for field, column in self._mapped.items() if field in _NUMERIC}

    def fields(self, row: Section) -> Section:
        names = tuple(row)
        if names not in self._layouts:
            self._layouts[names] = self._layout(names, row.place)
        layout = self._layouts[names]
        fields = Section(row.place)
        for field, column in layout.items():
            if (cell := row[column]) not in ("", None):
                fields[field] = _unpacked(field, cell, row.place) if isinstance(cell, str) else cell
        # A template can still use a mapped column by its own name, unless that is the answer key.
        taken = {column for field, column in layout.items() if field == "answer" or field not in self._mapped}
        metadata = {column: cell for column, cell in row.items() if column not in taken}
        if not isinstance(fields.get("metadata", {}), Mapping):
            metadata["metadata"] = fields.pop("metadata")
        if "a" in metadata and "b" in metadata and "choices" not in fields:
            _take_lettered_choices(fields, metadata)
        if metadata:
            fields["metadata"] = {**fields.get("metadata", {}), **metadata}
        return fields

    def _layout(self, names: tuple[str, ...], place: str) -> dict[str, str]:
        layout = {field: column for field, column in self._mapped.items() if column}
        for column in layout.values():
            if column not in names:
                raise InputError(f'there is no column "{column}". {suggestion(column, names)}', place)
        for name in names:
            field = ALIASES.get(name, name)
            if field not in KEYS or field in self._mapped or name in self._mapped.values():
                continue
            if field in layout:
                raise InputError(
                    f'both "{layout[field]}" and "{name}" could be the {field}. '
                    f"Say which, as in --column {field}={name}.",
                    place,
                )
            layout[field] = name
        return layout


def _unpacked(field: str, cell: str, place: str) -> Any:
    """A cell can hold a list or a grader's options."""
    if field == "grader" and ":" in cell:
        try:
            return parse_yaml(cell, place.rpartition(":")[0])[0]
        except InputError as error:
            raise InputError(error.problem, place) from None
    if field in ("choices", "tags", "messages") and cell.startswith("["):
        try:
            return json.loads(cell, parse_float=Bare, parse_int=Bare)
        except ValueError:
            if field != "choices" or "|" not in cell:
                raise InputError(f'write {field} as a JSON list, such as ["one", "two"].', place) from None
    if field in ("choices", "tags"):
        separator = r"[,;|]" if field == "tags" else r"\n" if "\n" in cell else r"\|"
        return [item.strip() for item in re.split(separator, cell) if item.strip()]
    return cell


def _take_lettered_choices(fields: Section, metadata: dict[str, Any]) -> None:
    """Columns A, B, C and so on are the choices, where the answer is one of those letters."""
    letters = ""
    for letter in ascii_lowercase:
        if metadata.get(letter) in ("", None):
            break
        letters += letter
    if len(letters) > 1 and str(fields.get("answer", "?")).lower() in set(letters):
        fields["choices"] = [metadata.pop(letter) for letter in letters]
