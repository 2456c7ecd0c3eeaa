"""Opening the store's folder and database."""

import contextlib
import fcntl
import os
import secrets
import sqlite3
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from ownbench.errors import StoreError, StoreFailure
from ownbench.store.migrations import migrate

_FILE = "store.db"
_SECRET = "secret"
_PATIENCE = 600
"""Seconds to wait for another writer. A paid trial may be waiting behind a large import."""


@contextlib.contextmanager
def connect(folder: Path, *, create: bool) -> Iterator[sqlite3.Connection]:
    """Without `create`, a store that does not exist reads as empty and nothing is written to disk."""
    path = folder / _FILE
    try:
        with contextlib.closing(_open(folder) if create or path.exists() else _empty()) as db:
            yield db
    except sqlite3.Error as error:
        raise (StoreFailure if isinstance(error, sqlite3.OperationalError) else StoreError)(
            f"{path}: {error}. Trials that were already stored are kept. "
            "Check the disk's space and permissions, or point OWNBENCH_STORE at another folder."
        ) from error


def _open(folder: Path) -> sqlite3.Connection:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # a folder with other work in it must not vanish from git
            (folder / ".gitignore").write_text("*\n")
        # SQLite does not wait its turn when two processes switch a new file to WAL at once.
        with (folder / "open.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            db = sqlite3.connect(folder / _FILE, timeout=_PATIENCE, isolation_level=None)
            db.execute("PRAGMA journal_mode = WAL")
    except OSError as error:
        raise StoreError(
            f"{folder}: cannot keep results here ({error.strerror}). Point OWNBENCH_STORE at another folder."
        ) from error
    # A commit survives kill -9. Only a power cut can undo the last few, and it cannot corrupt the file.
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -65536")  # KiB at most. Random ids touch all of their index.
    migrate(db, str(folder))
    return db


def _empty() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    migrate(db, "")
    return db


def secret(folder: Path) -> bytes:
    """What signs this store's links. It lies beside the database, so that no export holds it."""
    with open(folder / _SECRET, "a+b", opener=partial(os.open, mode=0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (held := file.read()):
            file.write(held := secrets.token_hex(32).encode())
            file.flush()
        return held


def forget_secret(folder: Path) -> None:
    """The next to ask for the secret makes a new one."""
    (folder / _SECRET).unlink(missing_ok=True)


@contextlib.contextmanager
def claim(folder: Path, name: str) -> Iterator[bool]:
    """Whether this process alone holds `name`. The system lets go for a process that is killed."""
    with contextlib.ExitStack() as holding:
        with _turn_at_locks(folder) as locks:
            is_ours = _take(holding.enter_context((locks / name).open("w")))
        yield is_ours


def is_claimed(folder: Path, name: str) -> bool:
    with _turn_at_locks(folder) as locks, (locks / name).open("w") as lock:
        return not _take(lock)


@contextlib.contextmanager
def _turn_at_locks(folder: Path) -> Iterator[Path]:
    """Looking at a lock takes it for an instant. With turns, nobody mistakes that for a claim."""
    locks = folder / "locks"
    locks.mkdir(exist_ok=True)
    with (locks / ".turn").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield locks


def _take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
