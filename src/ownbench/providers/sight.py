"""What a model can be shown, and what an image costs it. The first pattern that matches decides."""

import math
import re
from functools import cache

from msgspec.structs import replace

from ownbench.records import Record, Size

_FINEST_PATCH = 28
_MOST_PATCHES = 36_000


class Sight(Record, frozen=True, kw_only=True):
    """The defaults are for a model and a host of which nothing is known."""

    longest: int = 2048
    """Pixels. Past these limits a provider would refuse an image, or shrink it and not say so."""
    shortest: int | None = None
    longest_of_many: int | None = None
    """In a request with more than 20 images."""
    patch: int = _FINEST_PATCH
    most_patches: int | None = None
    patch_tokens: float = 1
    base_tokens: int = 0
    spare_tokens: int = 1200
    """How far the count for one image could be off."""
    image_bytes: int = 3_700_000
    """5 MB, once it is in base64."""
    request_bytes: int = 20_000_000
    most_images: int = 500
    pdf_pages: int = 0
    """How many it takes as PDF. Otherwise pages go as images."""

    def fit(self, size: Size, images: int = 1) -> Size:
        """The largest size of this shape that the model takes as it is, as one of so many `images`."""
        longest = self.longest_of_many if self.longest_of_many and images > 20 else self.longest
        length = min(max(size), longest, (self.shortest or min(size)) * max(size) // min(size))
        while True:
            width, height = (max(1, round(side * length / max(size))) for side in size)
            if not self.most_patches or _patches((width, height), self.patch) <= self.most_patches:
                return width, height
            length -= 1

    def tokens(self, size: Size) -> int:
        return self.base_tokens + math.ceil(self.patch_tokens * _patches(self.fit(size), self.patch))

    def most_tokens(self, size: Size) -> int:
        """An agent can ask for more detail than is usual."""
        finest = min(_MOST_PATCHES, _patches(size, _FINEST_PATCH))
        return max(self.tokens(size), finest) + self.spare_tokens


def _patches(size: Size, patch: int) -> int:
    return math.ceil(size[0] / patch) * math.ceil(size[1] / patch)


def _in_patches(most: int, tokens: float, longest: int = 2048) -> Sight:
    return Sight(longest=longest, patch=32, most_patches=most, patch_tokens=tokens)


def _in_tiles(base: int, tokens: int) -> Sight:
    return Sight(shortest=768, patch=512, patch_tokens=tokens, base_tokens=base)


_MODELS = (
    (r"gpt-3\.5|gpt-oss|\bo[13]-mini", None),
    (
        r"claude-[a-z]+-(4[-.][7-9]\b|[5-9]\b|preview)",
        Sight(longest=2576, longest_of_many=2000, most_patches=4784, most_images=100),
    ),
    (r"claude", Sight(longest=1568, most_patches=1568, most_images=100)),
    (r"gpt-5\.[6-9]|gpt-[6-9]", _in_patches(30_000, 1.2, 65_500)),
    (r"gpt-5\.5", _in_patches(10_000, 1.2, 6000)),
    (r"gpt-5\.4", _in_patches(2500, 1.2)),
    (r"gpt-5\.[23]|gpt-5[\d.]*(-codex)?-mini", _in_patches(6144, 1.2)),
    (r"gpt-5-nano|gpt-4\.1-mini|\bo4-mini", _in_patches(6144, 1.72)),
    (r"gpt-4\.1-nano", _in_patches(6144, 2.46)),
    (r"gpt-4o-mini", _in_tiles(2833, 5667)),
    (r"gpt-5", _in_tiles(70, 140)),
    (r"gpt-4|\bo[13]\b", _in_tiles(85, 170)),
    (r"gemini-[12]", Sight(longest=3072, patch=768, patch_tokens=258, spare_tokens=4200)),
    (r"gemini", Sight(longest=3072, patch_tokens=0, base_tokens=1120)),
    (r"", Sight(spare_tokens=6500)),
)
# OpenRouter would pass a PDF to another company's parser, at a price that no budget sees.
_HOSTS = {
    "anthropic": {"request_bytes": 32_000_000, "pdf_pages": 100},
    "openai": {"request_bytes": 50_000_000, "pdf_pages": 100, "image_bytes": 15_000_000},
    "google": {"pdf_pages": 1000, "image_bytes": 5_200_000},
}


@cache
def known_sight(provider: str, model_id: str) -> Sight | None:
    """`None` for a model that is known to be blind."""
    sight = next(sight for pattern, sight in _MODELS if re.search(pattern, model_id.lower()))
    return sight and replace(sight, **_HOSTS.get(provider, {}))
