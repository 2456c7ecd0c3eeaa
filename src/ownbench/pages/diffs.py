"""A patch, file by file. What cannot be read as a patch is shown as it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ownbench.pages.highlighting import Highlighter, Span

_MOST_ROWS = 1200
"""Files beyond this many lines in all are folded, and plain."""
_MOST_CHARACTERS = 150_000
_MOST_FILES = 100
_FILE = re.compile(r"^(?=diff --git )", re.M)
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_NAME = re.compile(r'^(?:\+\+\+ "?b/|--- "?a/|rename to "?|diff --git .* "?b/)(.*?)"?\t?\r?$', re.M)
_NOTE = re.compile(r"^(new file|deleted file|rename from .*|new mode .*|GIT binary patch|Binary files)", re.M)
_KINDS = {"+": "added", "-": "removed", " ": "same", "": "same"}


class Row(NamedTuple):
    kind: str
    """added, removed, same or hunk."""
    old: int | None
    new: int | None
    spans: list[Span]


class ChangedFile(NamedTuple):
    name: str
    notes: list[str]
    added: int
    removed: int
    rows: list[Row]
    plain: str
    """In place of rows."""


def changed_files(patch: str) -> Iterator[ChangedFile]:
    highlighter, rows_left, characters_left = Highlighter(), _MOST_ROWS, _MOST_CHARACTERS
    parts = [part for part in _FILE.split(patch, maxsplit=_MOST_FILES + 1) if part.strip()]
    for number, part in enumerate(parts):
        head, mark, body = part.partition("\n@@ ")
        head, body = head[:4000], mark.lstrip() + body
        names = _NAME.findall(head)
        name = "The other files" if number == _MOST_FILES else names[-1] if names else "Changes"
        notes = ["binary" if "inary" in note[:10] else note for note in _NOTE.findall(head)]
        added = body.count("\n+") - body.count("\n+++ b/") - body.count("\n+++ /dev/null")
        removed = body.count("\n-") - body.count("\n--- a/") - body.count("\n--- /dev/null")
        is_small = body.count("\n") <= rows_left and len(body) <= characters_left
        if number == _MOST_FILES:
            yield ChangedFile(name, [], added, removed, [], part)
        elif names and is_small:
            rows = _rows(body, name, highlighter)
            rows_left, characters_left = rows_left - len(rows), characters_left - len(body)
            yield ChangedFile(name, notes, added, removed, rows, "")
        else:
            yield ChangedFile(name, notes, added, removed, [], body if names else part)


def _rows(body: str, path: str, highlighter: Highlighter) -> list[Row]:
    lines = body.replace("\r\n", "\n").removesuffix("\n").split("\n") if body else []
    code = highlighter.lines([line[1:] if line[:1] in _KINDS else "" for line in lines], path=path)
    rows = []
    old = new = 0
    for line, spans in zip(lines, code, strict=True):
        if (kind := _KINDS.get(line[:1])) is None:
            if hunk := _HUNK.match(line):
                old, new = int(hunk[1]), int(hunk[2])
            rows.append(Row("hunk", None, None, [Span("", line)]))
            continue
        was, stays = kind != "added", kind != "removed"
        rows.append(Row(kind, old if was else None, new if stays else None, spans))
        old, new = old + was, new + stays
    return rows
