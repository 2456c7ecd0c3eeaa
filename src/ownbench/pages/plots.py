"""The three shapes of chart, as Vega-Lite specs. A name is always data, never part of an expression."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ownbench.pages.drawing import FONT_SIZE, MUTED, NARROW, SURFACE, Spec

_LEFT, _BELOW = 44, 44
"""The room for an axis, in pixels."""
_ABOVE = ((-7, -11, "right"), (7, -11, "left"))
_BESIDE = ((9, 0, "left"), (-9, 0, "right"))
_UNDER = ((7, 13, "left"), (-7, 13, "right"))
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross")

Box = tuple[float, float, float, float]


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    def spec(self, field: str, side: str) -> Spec:
        labels = "".join(f"datum.value == {at!r} ? '{text}' : " for at, text in self.ticks.items())
        axis = {"title": self.title or None, "values": list(self.ticks), "labelExpr": f"{labels}''"}
        scale = {"domain": [self.low, self.high], "nice": False, "zero": False}
        return {side: {"field": field, "type": "quantitative", "scale": scale, "axis": axis}}

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Estimate(NamedTuple):
    label: str
    colour: str
    value: float
    low: float
    high: float
    figure: str = ""
    x: float = 0
    """Where it stands, in a chart with two axes."""
    is_marked: bool = True
    """One that is not is hollow."""


def bars(groups: Sequence[tuple[str, Sequence[Estimate]]], axis: Axis, width: int) -> Spec:
    """A row for each estimate, under its group's heading. On a phone, the words go above each bar."""
    estimates = [each for _, members in groups for each in members]
    is_narrow, is_grouped = width <= NARROW, any(heading for heading, _ in groups)
    figures = max(_length(each.figure) for each in estimates) + 16
    names = min(max(_length(each.label) for each in estimates) + 24, 340)
    left, right = (7, 12) if is_narrow else (names, figures + 8)
    inner, step = width - left - right, 34 if is_narrow else 20 if is_grouped else 28
    rows, headings, top = [], [], 0.0
    for heading, members in groups:
        if heading:
            headings.append({"y": top + 16, "label": _fitted(heading, width - 40)})
            top += 26
        for each in members:
            label = _fitted(each.label, width - figures - 16 if is_narrow else names - 16)
            words, bar = (top + 10, top + 25) if is_narrow else (top + step / 2,) * 2
            rows.append(_datum(each) | {"label": label, "y": bar, "words": words})
            top += step
    y = {"y": _pixels("y")}
    words_at = {"y": _pixels("words")}
    zero = [{"value": 0}] if axis.ticks.get(0) == "0" else []
    layers = [
        _layer("rule", zero, axis.spec("value", "x"), color=MUTED),
        _whiskers(rows, axis.spec("low", "x") | y | {"x2": {"field": "high"}}, 3, 0.55),
        _dots(rows, axis.spec("value", "x") | y),
        _words(rows, "label", words_at, x=-left, align="left"),
        _words(rows, "figure", words_at, x=inner + right, align="right", color=MUTED),
        _words(headings, "label", y, x=-left, align="left", fontWeight=600),
    ]
    return _chart(layers, inner, top + 4, left, right, 0)


def scatter(estimates: Sequence[Estimate], across: Axis, up: Axis, width: int) -> Spec:
    """Steps join the marked estimates. Names go to the first ones, for as long as there is room."""
    inner, height = width - _LEFT - 12, 300 if width <= NARROW else 380
    rows, x = [_datum(each) for each in estimates], across.spec("x", "x")
    steps = sorted((row for row in rows if row["is_marked"]), key=lambda row: row["x"])
    at = x | up.spec("value", "y")
    layers = [
        _layer("line", steps, at, color=MUTED, strokeWidth=1, strokeDash=[4, 4], interpolate="step-after"),
        _whiskers(rows, x | up.spec("low", "y") | {"y2": {"field": "high"}}, 2, 0.4),
        _dots(rows, at),
        *_names(estimates, across, up, inner, height),
    ]
    return _chart(layers, inner, height, _LEFT, 12, 12)


def lines(series: Sequence[Sequence[Estimate]], across: Axis, up: Axis, width: int) -> Spec:
    """A line through each series, with a key above. Series of one colour differ in shape."""
    inner, x = width - _LEFT - 12, across.spec("x", "x")
    colours = [line[0].colour for line in series]
    shapes = [{"shape": _SHAPES[colours[:at].count(each) % len(_SHAPES)]} for at, each in enumerate(colours)]
    rows = [_datum(each) | shapes[at] | {"series": at} for at, line in enumerate(series) for each in line]
    key: list[Spec] = []
    left, top = 0.0, 0
    for (first, *_), shape in zip(series, shapes, strict=True):
        label = _fitted(first.label, min(inner - 16, 300))
        if left and left + _length(label) + 14 > inner:
            left, top = 0, top + 20
        key.append(_datum(first) | shape | {"label": label, "x": left, "y": top, "is_marked": True})
        left += _length(label) + 32
    key_at = {"x": _pixels("x"), "y": _pixels("y")}
    key = [each | {"y": each["y"] - top - 22} for each in key]
    at = x | up.spec("value", "y")
    layers = [
        _layer("line", rows, at | {"color": _as_given("colour"), "detail": {"field": "series"}}),
        _whiskers(rows, x | up.spec("low", "y") | {"y2": {"field": "high"}}, 2, 0.4),
        _dots(rows, at | {"shape": _as_given("shape")}),
        _dots(key, key_at | {"shape": _as_given("shape")}),
        _words(key, "label", key_at, align="left", dx=10),
    ]
    return _chart(layers, inner, 280, _LEFT, 12, top + 34)


def _chart(layers: Sequence[Spec], width: float, height: float, left: float, right: float, top: int) -> Spec:
    padding = {"left": left, "right": right, "top": top, "bottom": _BELOW}
    drawn = [each for each in layers if each["data"]["values"]]
    return {"width": width, "height": height, "padding": padding, "autosize": "none", "layer": drawn}


def _datum(estimate: Estimate) -> Spec:
    """Rounded, so that a change too small to see does not have the chart drawn again."""
    fields = {k: round(v, 5) if isinstance(v, float) else v for k, v in estimate._asdict().items()}
    return fields | {"fill": estimate.colour if estimate.is_marked else SURFACE}


def _layer(mark: str, rows: Sequence[Spec], encoding: Spec, **style: Any) -> Spec:
    return {"data": {"values": rows}, "mark": {"type": mark, **style}, "encoding": encoding}


def _pixels(field: str) -> Spec:
    return {"field": field, "type": "quantitative", "scale": None, "axis": None}


def _as_given(field: str) -> Spec:
    return {"field": field, "type": "nominal", "scale": None}


def _whiskers(rows: Sequence[Spec], at: Spec, thickness: int, opacity: float) -> Spec:
    encoding = at | {"color": _as_given("colour")}
    return _layer("rule", rows, encoding, strokeWidth=thickness, strokeCap="round", opacity=opacity)


def _dots(rows: Sequence[Spec], at: Spec) -> Spec:
    encoding = at | {"fill": _as_given("fill"), "stroke": _as_given("colour")}
    return _layer("point", rows, encoding, size=80, strokeWidth=2, opacity=1)


def _words(rows: Sequence[Spec], field: str, at: Spec, **style: Any) -> Spec:
    return _layer("text", rows, at | {"text": {"field": field}}, baseline="middle", **style)


def _names(estimates: Sequence[Estimate], across: Axis, up: Axis, width: int, height: int) -> Iterator[Spec]:
    """Vega-Lite cannot keep labels off one another."""
    spots = [(across.share(each.x) * width, (1 - up.share(each.value)) * height) for each in estimates]
    taken: list[Box] = [(x - 5, y - 4, x + 5, y + 4) for x, y in spots]
    placed: dict[str, list[Spec]] = {"left": [], "right": []}
    for each, (x, y) in zip(estimates, spots, strict=True):
        label = _fitted(each.label, width / 2 if width <= NARROW else 260)
        # The frontier runs through the place beside a marked point.
        for dx, dy, align in (*_ABOVE, *_UNDER, *_BESIDE) if each.is_marked else (*_BESIDE, *_ABOVE, *_UNDER):
            start = x + dx - (_length(label) if align == "right" else 0)
            box = start, y + dy - 6, start + _length(label), y + dy + 6
            if 0 <= box[0] <= box[2] <= width + 12 and -12 <= box[1] < height - 8 and _is_clear(box, taken):
                taken.append(box)
                placed[align].append({"label": label, "x": round(x + dx), "y": round(y + dy)})
                break
    for align, rows in placed.items():
        yield _words(rows, "label", {"x": _pixels("x"), "y": _pixels("y")}, align=align)


def _is_clear(box: Box, others: Iterable[Box]) -> bool:
    return all(box[2] < o[0] or o[2] < box[0] or box[3] < o[1] or o[3] < box[1] for o in others)


def _length(text: str) -> float:
    """In pixels, and on the generous side, since the reader's font is not known."""
    ems = (
        1
        if each in "mwMW%@…" or unicodedata.east_asian_width(each) in "WF"
        else 0.33
        if each in " iljtfrI.,:;/()"
        else 0.7
        if each.isupper()
        else 0.61
        for each in text
    )
    return round(sum(ems) * FONT_SIZE)


def _fitted(text: str, room: float) -> str:
    """The middle gives way, since names often differ only at their ends."""
    text = " ".join(text.split())
    kept, fitted = min(len(text), int(room) // 4), text
    while kept > 2 and _length(fitted) > room:
        kept -= 1
        fitted = f"{text[: kept // 2]}…{text[-(kept - kept // 2) :]}"
    return fitted
