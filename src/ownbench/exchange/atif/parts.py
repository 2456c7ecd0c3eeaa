"""A request's text, images and PDFs, and the files that stand for them beside a trajectory."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ownbench.providers.documents import Json
from ownbench.records import Inline
from ownbench.text import well_formed

_FOLDER = "files"
_DATA_URL = re.compile(r"data:([\w.+/-]+);base64,(.*)", re.S)
_ENDINGS = {
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "application/pdf": ".pdf",
}


class Piece(NamedTuple):
    content: str | Inline
    call: str | None = None
    """The id of the tool call whose result holds it."""


def pieces(value: Any, call: str | None = None) -> Iterator[Piece]:
    """What a turn shows the model, in any provider's protocol."""
    match value:
        case {"text": str(text)} | {"content": str(text)}:
            yield Piece(text, call)
        case {"media_type": str(kind), "data": str(data)} | {"mimeType": str(kind), "data": str(data)}:
            yield Piece(Inline(kind, data), call)
        case {"url": str(url)} | {"image_url": str(url)} | {"file_data": str(url)}:
            if found := _DATA_URL.fullmatch(url):
                yield Piece(Inline(found[1], found[2]), call)
        case dict():
            named = value.get("tool_use_id") or value.get("tool_call_id") or value.get("call_id")
            yield from pieces(list(value.values()), named if isinstance(named, str) else call)
        case list():
            for each in value:
                yield from pieces(each, call)


def as_message(contents: Sequence[str | Inline], folder: Path) -> str | list[Json]:
    """Plain text where that is all there is. A file is written once, however many trials show it."""
    if all(isinstance(each, str) for each in contents):
        return well_formed("\n\n".join(map(str, contents)))
    return [_text(each) if isinstance(each, str) else _file(each, folder) for each in contents]


def _text(text: str) -> Json:
    return {"type": "text", "text": well_formed(text)}


def _file(file: Inline, folder: Path) -> Json:
    try:
        data, ending = base64.b64decode(file.base64), _ENDINGS[file.media_type]
    except (ValueError, KeyError):
        return _text(f"[{file.media_type}, left out]")
    path = f"{_FOLDER}/{hashlib.sha256(data).hexdigest()[:24]}{ending}"
    if not (folder / path).exists():
        (folder / _FOLDER).mkdir(exist_ok=True)
        (folder / path).write_bytes(data)
    if not file.is_image:  # ATIF has no part for a document
        return _text(f"[{path}]")
    return {"type": "image", "source": {"media_type": file.media_type, "path": path}}
