"""Long JSON documents and diffs, compressed and stored once under their hash."""

import hashlib
import sqlite3
import zlib

_PREFIX = "sha256:"  # no JSON document starts like this
_LONGEST_INLINE = 2048


def put(db: sqlite3.Connection, document: bytes | None) -> str | None:
    """What a column holds for `document`: itself if it is short, and otherwise its blob's name."""
    if document is None:
        return None
    if len(document) <= _LONGEST_INLINE:
        return document.decode()
    return put_bytes(db, document)


def put_bytes(db: sqlite3.Connection, document: bytes) -> str:
    name = _PREFIX + hashlib.sha256(document).hexdigest()
    if not db.execute("SELECT 1 FROM blobs WHERE hash = ?", (name,)).fetchone():
        db.execute("INSERT INTO blobs VALUES (?, ?)", (name, zlib.compress(document, 1)))
    return name


def get(db: sqlite3.Connection, held: str) -> bytes:
    if not held.startswith(_PREFIX):
        return held.encode()
    return zlib.decompress(db.execute("SELECT zlib FROM blobs WHERE hash = ?", (held,)).fetchone()[0])
