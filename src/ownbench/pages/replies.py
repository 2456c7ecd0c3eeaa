"""Text as it was written, with its code and its tables set apart."""

from typing import NamedTuple

from markdown_it import MarkdownIt

from ownbench.pages.highlighting import Highlighter, Span

_OPEN = 20_000
_FOLDED = 1_000_000
"""In characters. A browser does not lay out what is folded, so much more of that is bearable."""
_USUAL_LINE = 50
"""Characters. Many short lines fill a page too."""
_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block"])


class Folded(NamedTuple):
    start: str
    rest: str
    left_out: int
    """Characters between `rest` and `end`."""
    end: str


class Passage(NamedTuple):
    is_code: bool
    lines: list[list[Span]]


def folded(text: str, shown: int = _OPEN) -> Folded:
    """The end is always kept, because an answer or an error comes last."""
    lines = text[:shown].split("\n")[: shown // _USUAL_LINE]
    room = len("\n".join(lines)) + 1
    if len(text) <= room * 1.2:
        return Folded(text, "", 0, "")
    cut = text.rfind("\n", room // 2, room) + 1 or room
    start, rest = text[:cut], text[cut:]
    if len(rest) <= _FOLDED:
        return Folded(start, rest, 0, "")
    return Folded(start, rest[: _FOLDED // 2], len(rest) - _FOLDED, rest[-_FOLDED // 2 :])


def passages(text: str) -> list[Passage]:
    """Markdown only decides the typeface: every character stays, and none becomes a link or an image."""
    text = text.replace("\r\n", "\n").replace("\r", "\\r")
    lines, highlighter = text.split("\n"), Highlighter()
    found: list[Passage] = []
    done = 0
    for block in _BLOCKS.parse(text):
        if block.map and block.type in ("fence", "code_block", "table_open"):
            first, last = block.map
            found += _prose(lines[done:first])
            found.append(Passage(True, _code(lines[first:last], block.markup, block.info, highlighter)))
            done = last
    return found + _prose(lines[done:])


def _prose(lines: list[str]) -> list[Passage]:
    text = "\n".join(lines).strip("\n")
    return [Passage(False, [[Span("", text)]])] if text.strip() else []


def _code(lines: list[str], fence: str, info: str, highlighter: Highlighter) -> list[list[Span]]:
    if not fence:
        return [[Span("", "\n".join(lines))]]
    end = len(lines) - (len(lines) > 1 and lines[-1].strip().startswith(fence))
    inside = highlighter.lines(lines[1:end], language=info.strip().partition(" ")[0].lower())
    return [[Span("remark", lines[0])], *inside, *([Span("remark", line)] for line in lines[end:])]
