"""Telling writing from blank paper."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Mask = NDArray[np.bool_]

_WORKING_SIDE = 1600
_DARKER = 0.85
"""Ink is below this share of the paper's brightness. Faint pencil is about 0.75."""
_SHADOW = 1 / 25
"""As a share of the longer side: a dark patch wider than this may be a shadow."""
_RULE = 1 / 20
"""Likewise: a straight stroke longer than this is a line of the form."""
_THICKEST_RULE = 1 / 160
_SPECK = 3
_CLEARANCE = 4
"""Both in pixels."""


def writing_on(page: Image.Image) -> Mask:
    """True at each pixel on or beside a mark. Ruled lines, specks and soft shadows are not marks."""
    factor = math.ceil(max(page.size) / _WORKING_SIDE)
    # The darkest channel shows coloured ink, which can be as bright as paper in grey.
    shade = np.minimum.reduce([np.asarray(band) for band in page.reduce(factor).split()])
    side = max(*shade.shape, _WORKING_SIDE // 2)
    paper = ndimage.grey_closing(shade, size=_odd(side * _SHADOW))
    ink = (shade < paper * _DARKER) | (paper < np.percentile(paper, 90) * 0.6)
    marks, _ = ndimage.label(ink & ~_rules(ink, side), np.ones((3, 3)))
    is_mark = np.bincount(marks.ravel()) > _SPECK
    is_mark[0] = False
    near: Mask = ndimage.maximum_filter(is_mark[marks], 2 * _CLEARANCE + 1)
    return near.repeat(factor, 0).repeat(factor, 1)[: page.height, : page.width]


def _rules(ink: Mask, side: int) -> Mask:
    length, thickness = _odd(side * _RULE), _odd(side * _THICKEST_RULE + 2)
    rules = np.zeros_like(ink)
    for along, across in ((0, 1), (1, 0)):
        # Widening by a pixel lets a line lean by two degrees or so, as on a scan.
        long = _runs(ndimage.maximum_filter1d(ink, 3, across), length, along)
        rules |= long & ~_runs(long, thickness, across)
    return rules


def _runs(mask: Mask, length: int, axis: int) -> Mask:
    """The parts of `mask` that run unbroken for `length`."""
    runs: Mask = ndimage.maximum_filter1d(ndimage.minimum_filter1d(mask, length, axis), length, axis)
    return runs


def _odd(length: float) -> int:
    return int(length) | 1
