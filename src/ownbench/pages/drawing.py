"""Vega-Lite specs to SVG and PNG."""

import json
import re
import textwrap
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup

from ownbench.analysis.parts import Page
from ownbench.text import excerpt, printable

Spec = dict[str, Any]

# Charts are drawn in the light theme's colours, and assets/report.css swaps these four by value.
INK, MUTED, LINE, SURFACE = "#1a1d24", "#5c6472", "#e1e4ea", "#ffffff"
WIDE, NARROW = 920, 336
FONT_SIZE = 12
SIGNATURE = "<!-- ownbench report -->"
"""Near the start of each file that a later report may replace."""

_CAPTION_WIDTH = 140
_MOST_NOTES = 4
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_CONFIG: Spec = {
    "aria": False,
    "font": "Inter, system-ui, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "text": {"fontSize": FONT_SIZE, "color": INK},
    "title": {
        "anchor": "start",
        "fontSize": 15,
        "offset": 16,
        "color": INK,
        "subtitleColor": MUTED,
        "subtitleLineHeight": 17,
    },
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": LINE,
        "labelColor": MUTED,
        "labelFontSize": FONT_SIZE - 1,
        "labelPadding": 6,
        "labelOverlap": "greedy",
        "labelSeparation": 8,
        "titleColor": MUTED,
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
        "titlePadding": 10,
    },
}


class Chart(NamedTuple):
    name: str
    """Of its files."""
    title: str
    caption: str
    """How to read it, and what it leaves out."""
    spec: Callable[[int], Spec]
    """At a width in pixels."""

    def inline(self) -> Markup:
        """At two widths, since text that shrinks to fit a phone cannot be read."""
        wide, narrow = (_svg(self.spec(width) | {"background": None}) for width in (WIDE, NARROW))
        return Markup(f'<div class="when-wide">{wide}</div><div class="when-narrow">{narrow}</div>')

    def as_files(self, page: Page) -> tuple[bytes, bytes]:
        """SVG and PNG. Away from the page, it needs its own title, caption and caveats."""
        import vl_convert

        notes = [f"Note: {excerpt(note, 2 * _CAPTION_WIDTH)}" for note in page.notes]
        if len(notes) > _MOST_NOTES:
            notes = [f"The report has {len(notes)} notes on these results. Read them with this chart."]
        lines = [
            line
            for each in (page.heading, self.caption, *notes)
            for line in textwrap.wrap(each, _CAPTION_WIDTH)
        ]
        title = {"text": self.title, "subtitle": lines, "frame": "bounds"}
        svg = _svg(
            self.spec(WIDE) | {"title": title, "background": SURFACE, "padding": 20, "autosize": "pad"}
        )
        return svg.replace(">", f">{SIGNATURE}", 1).encode(), vl_convert.svg_to_png(svg, scale=2)


def _svg(spec: Spec) -> str:
    return _converted(json.dumps(_legible(spec) | {"config": _CONFIG}))


def _legible(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _legible(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_legible(each) for each in value]
    return _NOT_IN_XML.sub("\ufffd", printable(value)) if isinstance(value, str) else value


@lru_cache(maxsize=256)
def _converted(spec: str) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
