"""From Markdown to a rubric. What might be a criterion gone wrong is refused, and never passed over."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from ownbench.errors import InputError
from ownbench.records import Criterion, Rubric
from ownbench.review.outlines import Block, outline
from ownbench.review.scales import Scale, levels_in, points_in, scale_in, unnumbered
from ownbench.text import excerpt

_HARD_FAILS = re.compile(
    r"\W*(?:hard|automatic|auto|instant)[\W_]?fail(?:ure)?s?\b(?P<aside>[^:]*)(?P<colon>:?)\s*(?P<rest>.*)",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:total|max(?:imum)?)(?: score| points)?", re.IGNORECASE)
_POINTS_COLUMN = re.compile(r"point|pts|score|range|scale|max|mark", re.IGNORECASE)
_PUNCTUATED = re.compile(r"\d+\s*(?:[:=|.)]|[-\u2013\u2014] )")
_LIKE_POINTS = re.compile(r"[(\[]\s*\d+\s*(?:[-\u2013\u2014]|to\b)")


def parse_rubric(markdown: str, name: str) -> Rubric:
    """Criteria are headings, list items or a table's rows, each with its points."""
    blocks = outline(markdown)
    reader = _Reader()
    for position, block in enumerate(blocks):
        try:
            reader.read(block, blocks[position + 1 :], is_first=not position)
        except InputError as error:
            raise error.at(f"{name}:{block.line}") from None
    if not reader.drafts:
        mend = 'Give each a heading with its points, such as "## Correctness (0-4)".'
        raise InputError(f"this rubric has no criteria. {mend}", f"{name}:1")
    rubric = Rubric(
        title=reader.title or Path(name).stem,
        guidance=_joined(reader.guidance),
        criteria=tuple(draft.finished() for draft in reader.drafts),
        hard_fails=tuple(dict.fromkeys(reader.hard_fails)),
    )
    for stated, first, last in reader.totals:
        summed = sum(each.scale.most for each in reader.drafts if first <= each.opening.line <= last)
        if stated.scale.most != summed:
            problem = f"the total is given as {stated.scale.most}, but the criteria add up to {summed}."
            raise InputError(f"{problem} Mend either.", f"{name}:{stated.opening.line}")
    return rubric


@dataclass
class _Draft:
    scale: Scale
    opening: Block
    guidance: list[Block] = field(default_factory=list)
    levels: dict[int, str] = field(default_factory=dict)

    def holds(self, block: Block) -> bool:
        if block.kind == "heading":
            return self.opening.kind == "heading" and block.depth > self.opening.depth
        if self.opening.kind == "text":
            return block.kind != "text" or scale_in(block.text) is None or bool(levels_in(block.text))
        return self.opening.kind == "heading" or block.depth > self.opening.depth - (block.kind != "item")

    def add_levels(self, levels: dict[int, str]) -> None:
        name, most, _ = self.scale
        if max(levels) > most:
            raise InputError(f'"{name}" goes up to {most}, so it has no level {max(levels)}. Mend either.')
        if twice := levels.keys() & self.levels.keys():
            raise InputError(f'level {min(twice)} of "{name}" is described twice. Remove one.')
        self.levels |= levels

    def finished(self) -> Criterion:
        return Criterion(
            name=self.scale.name,
            most=self.scale.most,
            guidance="\n".join(filter(None, [self.scale.guidance, _joined(self.guidance)])),
            levels=dict(sorted(self.levels.items())) or None,
        )


class _Reader:
    def __init__(self) -> None:
        self.title = ""
        self.guidance: list[Block] = []
        self.drafts: list[_Draft] = []
        self.hard_fails: list[str] = []
        self.totals: list[tuple[_Draft, int, int]] = []
        """Each stated total, with the first and the last line that it covers."""
        self._open: _Draft | None = None
        self._taken: list[Block] = []

    def read(self, block: Block, rest: Sequence[Block], *, is_first: bool) -> None:
        if block in self._taken:
            return
        if self._open and not self._open.holds(block):
            self._open = None
        if block.kind == "code":
            (self._open.guidance if self._open else self.guidance).append(block)
        elif _starts_hard_fails(block):
            self._read_hard_fails(block, rest)
        elif block.kind == "heading" and not self._open:
            self._read_heading(block, _under(block, rest), is_title=is_first and _under(block, rest) == rest)
        elif self._open:
            self._read_detail(self._open, block)
        elif block.kind == "row":
            self._read_row(block)
        elif scale := scale_in(block.text):
            self._start(scale, block)
        elif block.kind == "item" and self._is_among_criteria(block, rest):
            raise _lacks_points(block.text)
        else:
            self.guidance.append(block)

    def _read_heading(self, block: Block, under: Sequence[Block], *, is_title: bool) -> None:
        scale = scale_in(block.text)
        if scale is None and under and under[0].kind == "text" and (most := points_in(under[0].text)):
            scale = Scale(unnumbered(block.text), most, "")
            self._taken = [under[0]]
        inside = [each for each in under if _is_criterion(each) and each not in self._taken]
        is_group = any(is_title or each.kind == "heading" for each in inside)
        if scale and not is_group:
            self._start(scale, block)
            return
        if scale and not is_title:
            self.totals.append((_Draft(scale, block), block.line, under[-1].line))
        if not inside and (_LIKE_POINTS.search(block.text) or any(map(_is_level_0, _own(under)))):
            raise _lacks_points(block.text)
        if is_title or (not self.title and not self.drafts and block.depth == 1):
            self.title = block.text
        elif not inside:
            self.guidance.append(block)

    def _read_detail(self, draft: _Draft, block: Block) -> None:
        levels = levels_in(block.text)
        is_prose = levels and max(levels) > draft.scale.most and not _PUNCTUATED.match(block.text)
        if levels and not is_prose:
            draft.add_levels(levels)
        elif block.kind == "text" and (scale := _total_in(block.text)):
            self._start(scale, block)
        else:
            draft.guidance.append(block)

    def _read_row(self, block: Block) -> None:
        cells = [(column, cell) for column, cell in block.cells if column not in ("#", "No.")]
        (_, name), *others = cells or block.cells
        levels = {int(column): cell for column, cell in others if _is_number(column) and cell}
        others = [(column, cell) for column, cell in others if not _is_number(column)]
        points = next((each for each in others if _POINTS_COLUMN.search(each[0])), None)
        points = points or next((each for each in others if points_in(each[1])), None)
        scale = scale_in(name)
        if scale is None and name and (most := points_in(points[1]) if points else max(levels, default=0)):
            scale = Scale(unnumbered(name), most, "")
        if scale is None and (points or levels):
            raise _lacks_points(name)
        if scale is None:
            self.guidance.append(block)
            return
        words = [scale.guidance, *(cell for column, cell in others if (column, cell) != points)]
        self._start(scale._replace(guidance=" ".join(filter(None, words))), block)
        if levels and self._open:
            self._open.add_levels(levels)
        self._open = None

    def _read_hard_fails(self, block: Block, rest: Sequence[Block]) -> None:
        if block.kind == "heading":
            section = _own(rest) or _under(block, rest)
            self._taken = list(
                takewhile(lambda each: each.kind != "text" or not _is_criterion(each), section)
            )
        else:
            self._taken = list(
                takewhile(lambda each: each.depth > block.depth or each.kind == "row", _own(rest))
            )
        entries = [each for each in self._taken if each.kind in ("item", "row")] or self._taken
        found = [unnumbered(each.text).removeprefix("[ ] ").replace(" | ", ": ") for each in entries]
        if not found and (opening := _HARD_FAILS.fullmatch(block.text)):
            found = [each.strip(" .") for each in opening["rest"].split(";") if each.strip(" .")]
        self.hard_fails += found
        self._open = None

    def _start(self, scale: Scale, block: Block) -> None:
        self._open = None
        if _TOTAL.fullmatch(scale.name):
            self.totals.append((_Draft(scale, block), 0, sys.maxsize))
            return
        for draft in self.drafts:
            if draft.scale.name.casefold() == scale.name.casefold():
                raise InputError(
                    f'"{scale.name}" is also on line {draft.opening.line}. Rename or remove one.'
                )
        self._open = _Draft(scale, block)
        self.drafts.append(self._open)

    def _is_among_criteria(self, item: Block, rest: Sequence[Block]) -> bool:
        """Such an item has more likely lost its points than been meant as advice."""
        after = takewhile(lambda each: each.depth >= item.depth and each.kind != "heading", rest)
        last = self.drafts[-1].opening if self.drafts else None
        follows = last and last.kind == "item" and not (self.guidance and self.guidance[-1].line > last.line)
        return bool(follows) or any(each.depth == item.depth and _is_criterion(each) for each in after)


def _under(heading: Block, rest: Sequence[Block]) -> list[Block]:
    return list(takewhile(lambda each: each.kind != "heading" or each.depth > heading.depth, rest))


def _own(under: Sequence[Block]) -> list[Block]:
    """What comes before the first subheading."""
    return list(takewhile(lambda each: each.kind != "heading", under))


def _starts_hard_fails(block: Block) -> bool:
    """A sentence that only mentions them does not."""
    found = block.kind != "row" and _HARD_FAILS.fullmatch(unnumbered(block.text))
    return bool(found and (block.kind == "heading" or found["colon"] or found["aside"].strip()[:1] in "("))


def _is_criterion(block: Block) -> bool:
    if block.kind == "code" or _starts_hard_fails(block):
        return False
    try:
        if block.kind == "row":
            return any(_POINTS_COLUMN.search(name) or _is_number(name) for name, _ in block.cells[1:]) or (
                scale_in(block.cells[0][1]) is not None
            )
        return scale_in(block.text) is not None and _total_in(block.text) is None
    except InputError:
        return True  # it is refused when its own line is read


def _total_in(text: str) -> Scale | None:
    scale = scale_in(text) if _TOTAL.match(text) else None
    return scale if scale and _TOTAL.fullmatch(scale.name) else None


def _is_level_0(block: Block) -> bool:
    return block.kind == "item" and 0 in levels_in(block.text)


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= 3


def _lacks_points(text: str) -> InputError:
    name = excerpt(re.split(r"[(\[:]", unnumbered(text))[0], 40) or "Correctness"
    return InputError(f'the points of this criterion cannot be read. Write, say, "{name} (0-4)".')


def _joined(blocks: Sequence[Block]) -> str:
    """Lines that were only wrapped are put back together."""
    text = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        wraps = before and before.kind == block.kind == "text" and block.line == before.line + 1
        text += (" " if wraps else "\n") + ("• " if block.kind == "item" else "") + block.text
    return text.strip()
