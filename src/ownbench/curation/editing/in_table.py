"""Edits to CSV and TSV."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ownbench.curation.editing.naming import name_for
from ownbench.curation.editing.source import LINE_END, Source
from ownbench.errors import InputError
from ownbench.suites.rows import Columns
from ownbench.tabular.delimited import header_of
from ownbench.tabular.writing import is_formula
from ownbench.validation import as_cell

_HAS_DECIMALS = re.compile(r"-?[\d.,]*[.,]\d+")


def with_task(source: Source, fields: Mapping[str, Any], columns: Mapping[str, str]) -> Source:
    table = _Table(source, columns)
    cells = {table.position(field): table.cell(field, value) for field, value in fields.items()}
    row = table.separator.join(cells.get(position, "") for position in range(len(table.titles)))
    source = table.with_new_columns(source)
    # A cell's own line ends are as they were given, which is how spreadsheets write them too.
    ended = source.with_lines(len(source.text), "\n")
    at = len(ended.text) - (2 if ended.text.endswith("\r\n") else 1)
    return replace(ended, text=ended.text[:at] + row + ended.text[at:])


def with_answer(source: Source, line: int, nth: int, answer: Any, columns: Mapping[str, str]) -> Source:
    table = _Table(source, columns)
    position, cell, spans = table.position("answer"), table.cell("answer", answer), table.spans(line)
    if position < len(spans):
        return table.with_new_columns(source.spliced(*spans[position], cell))
    end = spans[-1][1]
    return table.with_new_columns(
        source.spliced(end, end, table.separator * (position + 1 - len(spans)) + cell)
    )


class _Table:
    def __init__(self, source: Source, columns: Mapping[str, str]) -> None:
        self._source, self._columns = source, columns
        usual = "\t" if source.name.lower().endswith(".tsv") else ","
        text = LINE_END.sub("\n", source.text)
        self.separator, header = header_of(text, source.name, usual, Columns(columns, "--column").expected)
        self._line, self._had = (header[0], len(header[1])) if header else (0, 0)
        self.titles = list(header[1]) if header else []

    def position(self, field: str) -> int:
        """Of its column, which is a new one if need be."""
        if (name := name_for(field, self.titles, self._columns)) not in self.titles:
            self.titles.append(name)
        return self.titles.index(name)

    def with_new_columns(self, source: Source) -> Source:
        """Only the header grows, since a short row is read as ending in empty cells."""
        new = self.separator.join(map(self._quoted, self.titles[self._had :]))
        if not self._line:
            return source.with_lines(len(source.text), f"{new}\n")
        end = self.spans(self._line)[-1][1]
        return source.spliced(end, end, self.separator + new) if new else source

    def spans(self, line: int) -> list[tuple[int, int]]:
        """Of the cells in the row that starts on `line`."""
        text, separator = self._source.text, re.escape(self.separator)
        cell = re.compile(rf' *"(?:[^"]++|"")*+"(?=[{separator}\r\n]|\Z)|[^{separator}\r\n]*')
        spans = [next(cell.finditer(text, self._source.line_starts()[line - 1])).span()]
        while text.startswith(self.separator, spans[-1][1]):
            spans.append(next(cell.finditer(text, spans[-1][1] + 1)).span())
        return spans

    def cell(self, field: str, value: Any) -> str:
        if field == "answer" and isinstance(value, str) and self._would_misread(value):
            value = [value]
        is_listed = isinstance(value, Mapping | Sequence) and not isinstance(value, str)
        text = json.dumps(value, ensure_ascii=False) if is_listed else as_cell(value)
        if is_formula(text):
            problem = f'a spreadsheet would run this {field} as a formula, since it starts with "{text[0]}".'
        elif text != text.strip() or "\r" in text:
            problem = f"a table would lose the spaces around this {field}, or its carriage returns."
        else:
            return self._quoted(text)
        raise InputError(f"{problem} Reword it, or add the task to a YAML or JSONL file.", self._source.name)

    def _would_misread(self, answer: str) -> bool:
        has_decimals = self.separator == ";" and _HAS_DECIMALS.fullmatch(answer)
        return bool(is_formula(answer) or has_decimals)

    def _quoted(self, text: str) -> str:
        """For every separator, as a spreadsheet may guess another and start a formula after it."""
        return '"' + text.replace('"', '""') + '"' if re.search(r'[",;|\t\n]', text) else text
