"""Tables that a reply holds as CSV, TSV or Markdown."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ownbench.graders.table.found import Found, Headings

MARKDOWN = "a Markdown table"

_FORMS = {"|": MARKDOWN, "\t": "TSV", ",": "CSV", ";": "CSV"}
_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"(?=[^-]*+-)[-+:| ]*+")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,2}|`)(.+)\1")
_BREAK = re.compile(r"<br ?/?>", re.I)
_JSON = re.compile(r'\s*+(?:[\[{]|"[^"]*+"\s*+:)')
_TAGS = re.compile(r"</?(?:(?:final_)?answer|csv|table|output|result)>", re.I)
_FENCES = ("```", "~~~")
_LONGEST_HEADER = 20_000
_MOST_LINES_IN_A_CELL = 50


def line_tables(text: str, headings: Headings) -> Iterator[Found]:
    lines = _TAGS.sub(lambda tag: " " * len(tag[0]), text).split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    clue = re.compile("|".join(re.escape(max(re.split(r"[\W_]", name), key=len)) for name in headings.names))
    at = 0
    while at < len(lines):
        start, at = at, at + 1
        line = lines[start]
        if len(line) > _LONGEST_HEADER or _JSON.match(line) or not clue.search(line.casefold()):
            continue
        for separator, form in _FORMS.items():
            if header := _header(line, separator, headings):
                known = headings.positions(tuple(header)).items()
                below = _header(lines[at], separator, headings) if at < len(lines) else None
                if below and len(headings.positions(tuple(below))) > len(known):
                    break  # this line only speaks of the columns
                body, at = _body(lines, at, separator, header)
                if rows := [
                    {name: cells[n] if n < len(cells) else "" for name, n in known} for cells in body
                ]:
                    yield Found(starts[start], form, rows)
                break


def _header(line: str, separator: str, headings: Headings) -> list[str] | None:
    least = min(2, len(headings.names))
    if separator not in line and (least > 1 or separator != ","):
        return None
    cells = _cells(line, separator)
    return cells if len(headings.positions(tuple(cells))) >= least else None


def _body(lines: Sequence[str], at: int, separator: str, header: list[str]) -> tuple[list[list[str]], int]:
    """The rows from line `at`, and the line after them."""
    rows: list[list[str]] = []
    after_gap = False
    while at < len(lines) and not lines[at].lstrip().startswith(_FENCES):
        line, count = (lines[at], 1) if separator == "|" else _record(lines, at, separator)
        cells = _cells(line, separator)
        if not line.strip():
            after_gap = True
        elif cells == header or _is_prose(line, cells, separator, len(header), after_gap):
            break
        elif any(cells) and not _RULE.fullmatch(line):
            rows.append(cells)
            after_gap = False
        at += count
    return rows, at


def _is_prose(line: str, cells: Sequence[str], separator: str, width: int, after_gap: bool) -> bool:
    if separator == "|":
        return after_gap or not ("|" in line or _RULE.fullmatch(line))
    is_sentence = line.rstrip().endswith((".", ":", "!", "?")) and " " in cells[0]
    if len(cells) == width:
        return after_gap and is_sentence
    return after_gap or is_sentence or len(cells) < 2


def _record(lines: Sequence[str], at: int, separator: str) -> tuple[str, int]:
    """A quoted cell can run over several lines, but a stray quote must not swallow the rows below it."""
    if lines[at].count('"') % 2:
        reader = csv.reader(
            (f"{line}\n" for line in lines[at : at + _MOST_LINES_IN_A_CELL]),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            next(reader)
        except csv.Error:
            return lines[at], 1
        return "\n".join(lines[at : at + reader.line_num]), reader.line_num
    return lines[at], 1


def _cells(line: str, separator: str) -> list[str]:
    if separator == "|":
        cells = _PIPE.split(line.strip().removeprefix("|"))
        return [_unmarked(cell.strip()) for cell in (cells if cells[-1] else cells[:-1])]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _unmarked(cell: str) -> str:
    marked = _EMPHASIS.fullmatch(cell)
    return _BREAK.sub(" ", marked[2] if marked else cell).replace("\\|", "|")
