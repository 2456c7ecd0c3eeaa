"""What the pages show of tasks and trials."""

from ownbench.errors import InputError
from ownbench.records import Attachment

_LONGEST_SIDE = 4000
"""In pixels: enough to read handwriting when zoomed, and within what a phone will draw."""
_MOST_BYTES = 4 << 20


def picture(file: Attachment) -> list[tuple[str, bytes]]:
    """The media type and bytes of each page, upright and with no metadata. A text file has none."""
    return [picture_page(file, page) for page in range(len(file.sizes))]


def picture_page(file: Attachment, page: int) -> tuple[str, bytes]:
    """`page` is a position in `file.sizes`."""
    from ownbench.media.fitting import fitted

    if not 0 <= page < len(file.sizes):
        raise InputError(f"has no page {page + 1} to show.", file.name)
    width, height = file.sizes[page]
    scale = min(1, _LONGEST_SIDE / max(width, height))
    try:
        drawn = fitted(file, page, (max(1, round(width * scale)), max(1, round(height * scale))), _MOST_BYTES)
    except OSError:  # its message has the path, which is not for guests
        raise InputError("has changed or gone since the suite was run. Put it back.", file.name) from None
    return drawn.media_type, drawn.data
