"""An image within a model's limits."""

import io
import math
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from ownbench.errors import InputError
from ownbench.media import formats, images, pdfs
from ownbench.media.cache import cached
from ownbench.media.cleaning import cleaned
from ownbench.records import Attachment, Size

_QUALITIES = (90, 75)
_ENLARGED_CROP = 800
_MOST_ENLARGED = 4
_LONGEST_DRAWN = 6000


class Picture(NamedTuple):
    data: bytes
    media_type: str
    size: Size


class Look(NamedTuple):
    picture: Picture
    whole: Size
    cropped: Size
    pages: int


def fitted(file: Attachment, page: int, size: Size, most_bytes: int) -> Picture:
    """An image, or a PDF's page, at `size`, or smaller if the bytes demand it. Raises `OSError`."""
    if file.is_image and size == file.sizes[0] and _will_do(data := cleaned(file), most_bytes):
        return _picture(data)

    def make() -> bytes:
        image = pdfs.drawn(cleaned(file), page) if file.is_pdf else images.upright(cleaned(file))
        return _squeezed(image, size, most_bytes, lossless=file.media_type != formats.JPEG)

    try:
        return _picture(cached(("fitted", file.content, file.page, page, size, most_bytes), make))
    except InputError as error:
        raise OSError(f"{file.path} {error.problem}") from None


def looked_at(
    data: bytes,
    page: int,
    box: tuple[float, float, float, float],
    degrees: int,
    fit: Callable[[Size], Size],
    most_bytes: int,
) -> Look:
    """`box` is left, top, right and bottom as shares of the page, once that is turned clockwise."""
    if not (formats.is_image(data) or formats.is_pdf(data)):
        raise InputError("is not an image or a PDF.")
    pages = (pdfs if formats.is_pdf(data) else images).page_count(data)
    if page >= pages:
        raise InputError(f"ends at page {pages}.")
    left, top, right, bottom = box
    if formats.is_pdf(data):  # a part of a page is drawn as finely as the whole would be
        share = max(right - left, bottom - top)
        image = pdfs.drawn(data, page, None if share > 0.5 else _LONGEST_DRAWN)
    else:
        image = images.upright(data, page)
    image = image.rotate(-degrees, expand=True)
    width, height = image.size
    part = image.crop(
        (int(left * width), int(top * height), math.ceil(right * width), math.ceil(bottom * height))
    )
    # A model reads in patches of a fixed size, so small print is clearer when it is enlarged.
    zoom = 1 if part.size == image.size else min(_MOST_ENLARGED, max(1, _ENLARGED_CROP // max(part.size)))
    size = fit((part.width * zoom, part.height * zoom))
    shown = _squeezed(part, size, most_bytes, lossless=not data.startswith(b"\xff\xd8"))
    return Look(_picture(shown), image.size, part.size, pages)


def _will_do(data: bytes, most_bytes: int) -> bool:
    """Providers differ in what they make of transparency and of 16 bits."""
    with Image.open(io.BytesIO(data)) as image:
        is_plain = image.mode in ("1", "L", "P", "RGB") and not image.has_transparency_data
    return is_plain and len(data) <= most_bytes


def _picture(data: bytes) -> Picture:
    with Image.open(io.BytesIO(data)) as image:
        return Picture(data, formats.PNG if image.format == "PNG" else formats.JPEG, image.size)


def _squeezed(image: Image.Image, size: Size, most_bytes: int, *, lossless: bool) -> bytes:
    """Gives up exactness first, then quality, and pixels last."""
    image = images.flattened(image)
    small = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    if lossless and len(data := images.encoded(small, formats.PNG)) <= most_bytes:
        return data
    for quality in _QUALITIES:
        if len(data := images.encoded(small, formats.JPEG, quality)) <= most_bytes:
            return data
    if size == (1, 1):
        raise InputError("cannot be made small enough for this request.")
    scale = 0.95 * math.sqrt(most_bytes / len(data))
    smaller = max(1, int(size[0] * scale)), max(1, int(size[1] * scale))
    return _squeezed(image, smaller, most_bytes, lossless=False)
