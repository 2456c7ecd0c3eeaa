"""Telling what a corpus file holds. Names mislead: C4's .json.gz files are JSONL."""

import json
import re
from pathlib import PurePath
from typing import Literal, NamedTuple

from ownbench.errors import InputError
from ownbench.tabular import encoding_of

PARQUET_SIGNATURE = b"PAR1"

_PACKED = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
_NOT_READ = {
    rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|(?s:.{257})ustar[\0 ]": "an archive. Unpack it",
    rb"%PDF-": "a PDF. Extract its text",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch its data with git lfs pull",
}
_CONTROLS = re.compile("[\0-\x08\x0e-\x19]")


class Format(NamedTuple):
    kind: Literal["text", "jsonl", "json"]
    encoding: str


def is_packed(name: str) -> bool:
    return name.lower().endswith(_PACKED)


def format_from(name: str, head: bytes) -> Format:
    """`head` is the start of the file, decompressed."""
    for signature, what in _NOT_READ.items():
        if re.match(signature, head):
            raise InputError(f"this is {what}, or leave it out with --exclude.")
    encoding = encoding_of(head)
    text = head.decode(encoding, "replace")
    path = PurePath(name.lower())
    ending = (path.with_suffix("") if is_packed(name) else path).suffix
    if len(_CONTROLS.findall(text)) * 100 > len(text) and not text.startswith("{"):
        raise InputError("this is not text. Convert it, or leave it out with --exclude.")
    if ending in (".jsonl", ".ndjson", ".jsonlines"):
        return Format("jsonl", encoding)
    *lines, rest = text.lstrip().split("\n", 20)
    if ending in (".json", ".ipynb"):
        return Format("jsonl" if lines and _is_object(lines[0]) else "json", encoding)
    is_jsonl = all(map(_is_object, filter(str.strip, lines))) if lines else _is_object(rest)
    return Format("jsonl" if is_jsonl else "text", encoding)


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and bool(json.loads(line, strict=False))
    except (ValueError, RecursionError):
        return False
