"""xlsx workbooks, read as their cells are shown."""

import io
import re
import warnings
from collections.abc import Collection, Iterator
from datetime import datetime, time
from typing import Any

from ownbench.errors import InputError
from ownbench.tabular import grid
from ownbench.validation import Section


def read_workbook(data: bytes, name: str, expected: Collection[str]) -> Iterator[Section]:
    """The visible sheets whose header is most like the expected one. Others are notes or look-ups."""
    sheets = {title: lines for title, lines in _sheets(data, name) if lines}
    named = {
        title: min(2, grid.likeness(lines[grid.header_index(lines, expected)][1], expected)[0])
        for title, lines in sheets.items()
    }
    best = max(named.values(), default=0)
    for title in [title for title in sheets if named[title] == best][: None if best else 1]:
        yield from grid.rows(sheets[title], f"{name}[{title}]" if len(sheets) > 1 else name, expected)


def _sheets(data: bytes, name: str) -> list[tuple[str, list[grid.Line]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [
                (sheet.title, _lines(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible"
            ]
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(f"is not a readable workbook ({error}). Save it again as .xlsx.", name) from None


def _lines(sheet: Any) -> list[grid.Line]:
    sheet.reset_dimensions()  # some programs record a size that is too small
    return grid.filled((number, [_shown(cell) for cell in row]) for number, row in enumerate(sheet.rows, 1))


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if not isinstance(value, int | float):
        return str(value)
    style = cell.number_format or ""
    if style.endswith("%"):
        return f"{value * 100:.15g}%"
    # Zeros that the format adds are part of a key such as 007 or 1.10. Digits that it hides are kept.
    if padded := re.fullmatch(r"0+(?:\.(0+))?", style):
        text = f"{value:0{len(style)}.{len(padded[1] or '')}f}"
        if float(text) == value:
            return text
    return str(value) if isinstance(value, int) else f"{value:.15g}"
