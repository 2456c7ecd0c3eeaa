"""Metadata taken out of JPEG and PNG without decoding them. Only what is known to be picture is kept."""

import re

_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd8\x01]")
_SCAN, _END, _JFIF, _ADOBE = 0xDA, 0xD9, 0xE0, 0xEE
_PLAIN_JFIF = b"\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
_PNG_PICTURE = {b"IHDR", b"PLTE", b"tRNS", b"IDAT"}
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


def bare_jpeg(data: bytes) -> bytes:
    kept, at, scanning = [data[:2]], 2, False
    while found := _JPEG_MARKER.search(data, at):
        start, kind = found.start(), found[0][1]
        if scanning:
            kept.append(data[at:start])
        if kind == _END:
            break
        at = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        segment, scanning = data[start:at], kind == _SCAN
        # These two say how the colours are coded.
        if kind == _JFIF and segment[4:9] == b"JFIF\0":
            kept.append(_PLAIN_JFIF)
        elif kind == _ADOBE and segment[4:9] == b"Adobe":
            kept.append(b"\xff\xee\x00\x0e" + segment[4:16].ljust(12, b"\0"))
        elif 0xC0 <= kind < _JFIF:
            kept.append(segment)
    else:
        kept.append(data[at:] if scanning else b"")
    return b"".join([*kept, b"\xff\xd9"])


def bare_png(data: bytes) -> bytes:
    kept, at = [data[:8]], 8
    while (kind := data[at + 4 : at + 8]) not in (b"IEND", b""):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if kind in _PNG_PICTURE:
            kept.append(data[at:end])
        at = end
    return b"".join([*kept, _PNG_END])
