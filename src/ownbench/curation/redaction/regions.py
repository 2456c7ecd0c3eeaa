"""Reading the file that says what to cover, and where decoys may go."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PIL import ImageColor

from ownbench.curation.redaction.outcome import Box
from ownbench.errors import InputError
from ownbench.records import Count, Size
from ownbench.suites.documents import DOCUMENT_FORMATS, read_documents
from ownbench.tabular import format_of, read_table
from ownbench.text import column_key, excerpt
from ownbench.validation import as_cell, convert, place_of, reject_unknown, require_mapping

Kind = Literal["cover", "allow", "keep", "photo"]

SIDES = ("x", "y", "width", "height")
_KEYS = ("file", "page", *SIDES, "kind", "colour")
_ALIASES = {"color": "colour", "left": "x", "top": "y", "w": "width", "h": "height"} | dict.fromkeys(
    ["files", "glob", "path", "image", "filename", "file_name"], "file"
)
_LENGTH = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)\s*(%|px)?", re.I)
_OVERHANG = 0.002
"""The share of a page by which rounded figures may pass its edge."""


class _Length(NamedTuple):
    amount: float
    is_share: bool

    def pixels(self, whole: int) -> float:
        return round(self.amount * whole if self.is_share else self.amount, 6)


class Region(NamedTuple):
    file: str
    page: int | None
    """None is every page."""
    kind: Kind
    sides: tuple[_Length, ...]
    """As in `SIDES`, or empty for the whole page."""
    colour: str
    place: str

    @property
    def in_pixels(self) -> bool:
        return not all(side.is_share for side in self.sides)

    def box(self, size: Size, name: str) -> Box:
        """Rounded outwards, so that no sliver shows."""
        if not self.sides:
            return Box(0, 0, *size, self.colour)
        x, y, width, height = (side.pixels(whole) for side, whole in zip(self.sides, size * 2, strict=True))
        for start, length, whole in ((x, width, size[0]), (y, height, size[1])):
            if start >= whole or start + length > whole * (1 + _OVERHANG):
                raise InputError(
                    f"this region reaches {x + width:g}, {y + height:g}, outside {name}, which is "
                    f"{size[0]} by {size[1]} pixels when upright. Measure from its top left corner.",
                    self.place,
                )
        left, top = int(x), int(y)
        right, bottom = math.ceil(round(x + width, 6)), math.ceil(round(y + height, 6))
        return Box(left, top, min(right, size[0]) - left, min(bottom, size[1]) - top, self.colour)


def read_regions(path: Path, name: str) -> list[Region]:
    regions = [_region(row, place_of(row, fallback=name)) for row in _rows(path, name)]
    if not any(region.kind == "cover" for region in regions):
        raise InputError("holds nothing to cover. Give each region a file, x, y, width and height.", name)
    return regions


def _rows(path: Path, name: str) -> Iterator[Mapping[str, Any]]:
    """A table may have columns of its own, while an unknown key in YAML is likely a slip."""
    if format_of(path) not in DOCUMENT_FORMATS:
        yield from read_table(path, name, expected={*_KEYS, *_ALIASES}, numeric=(*SIDES, *_ALIASES))
        return
    for document in read_documents(path, name):
        is_wrapped = isinstance(document, Mapping) and document.keys() == {"regions"}
        listed = (document["regions"] or []) if is_wrapped else document
        for item in listed if isinstance(listed, list) else [listed]:
            reject_unknown(require_mapping(item, "a region", name), (*_KEYS, "note", *_ALIASES), "", name)
            yield item


def _region(row: Mapping[str, Any], place: str) -> Region:
    cells: dict[str, str] = {}
    for written, value in row.items():
        key = _ALIASES.get(column_key(written), column_key(written))
        if key in _KEYS and as_cell(value).strip():
            if key in cells:
                raise InputError(f'"{written}" gives the {key} a second time. Remove one.', place)
            cells[key] = convert(str, value, key, place).strip()
    if "file" not in cells:
        raise InputError('this region has no "file". Give a name, or a pattern such as *.png.', place)
    kind = convert(Kind, cells.get("kind", "cover"), "kind", place)
    is_whole = kind != "cover" and cells.keys().isdisjoint(SIDES)
    if kind == "photo" and not is_whole:
        raise InputError("a photo is a whole page. Remove x, y, width and height, or the kind.", place)
    return Region(
        file=cells["file"],
        page=convert(Count, cells["page"], "page", place) if "page" in cells else None,
        kind=kind,
        sides=() if is_whole else _sides(cells, place),
        colour=_colour(cells.get("colour", "black"), place),
        place=place,
    )


def _sides(cells: Mapping[str, str], place: str) -> tuple[_Length, ...]:
    """Numbers with no unit are shares if none is above 1, and otherwise pixels."""
    written: dict[str, tuple[float, str]] = {}
    for side in SIDES:
        if side not in cells:
            raise InputError(f'this region has no "{side}". Give x, y, width and height.', place)
        if not (found := _LENGTH.fullmatch(cells[side])):
            problem = f'{side} is "{excerpt(cells[side], 40)}".'
            raise InputError(f"{problem} Write pixels (120) or a share (0.25 or 25%).", place)
        written[side] = float(found[1]), (found[2] or "").lower()
    if not (written["width"][0] and written["height"][0]):
        raise InputError("this region is empty. Give a width and a height above 0.", place)
    has_pixels = any(unit == "px" or (amount > 1 and not unit) for amount, unit in written.values())
    for side, (amount, unit) in written.items():
        if has_pixels and not unit and (0 < amount < 1 or (amount == 1 and side in ("width", "height"))):
            problem = f"{side} looks like a share, beside others in pixels."
            raise InputError(f"{problem} Write {amount * 100:g}% or {amount:g}px.", place)
    return tuple(
        _Length(amount / 100, True) if unit == "%" else _Length(amount, not has_pixels)
        for amount, unit in written.values()
    )


def _colour(written: str, place: str) -> str:
    """Always opaque."""
    try:
        return "#" + bytes(ImageColor.getrgb(written)[:3]).hex()
    except ValueError:
        problem = f'"{excerpt(written, 40)}" is not a colour. Write a name such as white, or "#1a2b3c".'
        raise InputError(problem, place) from None
