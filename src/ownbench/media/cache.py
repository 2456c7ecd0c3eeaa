"""What took long to work out, kept on disk. Without a cache that can be written, it is worked out again."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from ownbench.places import cache_path
from ownbench.records import digest, new_id

_VERSION = 2
"""Raise this with any change to what is kept."""
_locks: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
_finding_a_lock = threading.Lock()


def cached(key: object, make: Callable[[], bytes]) -> bytes:
    """Attempts that start together wait for the first of them."""
    name = digest((_VERSION, key))
    path = cache_path() / "media" / name
    with _finding_a_lock:
        lock = _locks.setdefault(name, threading.Lock())
    with lock:
        with contextlib.suppress(OSError):
            if kept := path.read_bytes():  # a crash can leave it empty
                return kept
        made = make()
        with contextlib.suppress(OSError):
            _keep(path, made)
        return made


def _keep(path: Path, data: bytes) -> None:
    """It appears whole or not at all, and only its owner can read it."""
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(f".{new_id()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
