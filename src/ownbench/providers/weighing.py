"""How many tokens a request holds. An image is billed by its pixels, not by its base64."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ownbench import media
from ownbench.providers import documents
from ownbench.providers.dialects.protocol import OPAQUE
from ownbench.providers.sight import Sight
from ownbench.records import Size

_BYTES_PER_TOKEN = 4
_SIGNS = (b"base64", b"inlineData", b"inline_data")
_DATA_URL = re.compile(r"data:[\w/+.-]+;base64,")


class Weight(NamedTuple):
    likely: int
    most: int

    @classmethod
    def of(cls, text_bytes: int, images: list[Size], sight: Sight | None) -> "Weight":
        """No tokenizer makes more than one token of a byte."""
        sight = sight or Sight()
        return cls(
            text_bytes // _BYTES_PER_TOKEN + sum(map(sight.tokens, images)),
            text_bytes + sum(map(sight.most_tokens, images)),
        )


async def weighed(request: bytes, sight: Sight | None) -> Weight:
    if sight and any(sign in request for sign in _SIGNS):
        return await media.in_background(_weighed, request, sight)
    return Weight.of(len(request), [], sight)


def _weighed(request: bytes, sight: Sight) -> Weight:
    """What cannot be read as an image or a PDF counts as text."""
    text_bytes, images = len(request), []
    try:
        body = documents.decode(request)
        for encoded in _payloads(list(body.values()) if isinstance(body, dict) else []):
            if found := media.glanced(base64.b64decode(encoded)):
                images += found[0]
                text_bytes += found[1] - len(encoded)
    except (ValueError, RecursionError):
        pass
    return Weight.of(text_bytes, images, sight)


def _payloads(value: Any) -> Iterator[str]:
    """The base64 that lies where one of the four protocols takes a file."""
    match value:
        case list():
            for each in value:
                yield from _payloads(each)
        case (
            {"source": {"type": "base64", "data": str(data)}}
            | {"inlineData": {"data": str(data)}}
            | {"inline_data": {"data": str(data)}}
        ):
            yield data.replace("-", "+").replace("_", "/")  # Google's SDK uses the alphabet for URLs
        case {"image_url": {"url": str(url)} | str(url)} | {"file_data": str(url)}:
            if start := _DATA_URL.match(url):
                yield url[start.end() :]
        case dict():
            yield from _payloads([each for name, each in value.items() if name not in OPAQUE])
