"""Transactions that can lie inside one another."""

import contextlib
import sqlite3
from collections.abc import Iterator


@contextlib.contextmanager
def transaction(db: sqlite3.Connection, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
    """Inside another, it is part of that one."""
    if db.in_transaction:
        yield db
        return
    with db:
        db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        yield db
