"""The schema, as numbered steps. A step that has been released is never edited: append another."""

import sqlite3

from ownbench.errors import StoreError

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE blobs (
        hash TEXT PRIMARY KEY,
        zlib BLOB NOT NULL
    );
    CREATE TABLE runs (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        suite TEXT NOT NULL,
        manifest TEXT NOT NULL,
        tasks TEXT NOT NULL,
        merged INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE endings (
        run TEXT PRIMARY KEY REFERENCES runs (id),
        ending TEXT NOT NULL,
        trials TEXT NOT NULL
    );
    CREATE TABLE trials (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE CHECK (length(id) <= 16),
        run TEXT NOT NULL REFERENCES runs (id),
        config TEXT NOT NULL,
        task TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        series TEXT NOT NULL,
        prompt_key TEXT NOT NULL,
        attempt INTEGER NOT NULL,
        finished REAL NOT NULL,
        outcome TEXT NOT NULL,
        seconds REAL,
        usage TEXT,
        cost_usd REAL,
        served_model TEXT,
        served_host TEXT,
        error TEXT
    );
    CREATE INDEX trials_by_config ON trials (fingerprint, series);
    CREATE TABLE transcripts (
        trial INTEGER PRIMARY KEY REFERENCES trials (seq),
        output TEXT NOT NULL,
        request TEXT,
        reply TEXT,
        diff TEXT,
        work TEXT
    );
    CREATE TABLE grades (
        seq INTEGER PRIMARY KEY,
        trial INTEGER NOT NULL REFERENCES trials (seq),
        graded REAL NOT NULL,
        id TEXT NOT NULL,
        key TEXT NOT NULL,
        grader TEXT NOT NULL,
        score REAL,
        reason TEXT NOT NULL,
        extracted TEXT,
        abstained INTEGER NOT NULL,
        hard_fail TEXT,
        flags TEXT,
        details TEXT,
        cost_usd REAL,
        judge_output TEXT,
        judge_request TEXT,
        judge_reply TEXT,
        counts TEXT,
        UNIQUE (trial, id)
    );
    CREATE TABLE packs (
        kind TEXT NOT NULL,
        last INTEGER NOT NULL,
        fingerprint TEXT NOT NULL,
        series TEXT NOT NULL,
        records BLOB NOT NULL,
        PRIMARY KEY (kind, last)
    );
    CREATE INDEX packs_by_config ON packs (fingerprint, series, kind, last);
    CREATE TABLE journal (
        id TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        topic TEXT NOT NULL,
        written REAL NOT NULL,
        entry TEXT NOT NULL
    );
    CREATE INDEX journal_by_topic ON journal (kind, topic);
    """,
)


def migrate(db: sqlite3.Connection, where: str, steps: tuple[str, ...] = MIGRATIONS) -> None:
    """Bring a store up to date, wholly or not at all."""
    if version_of(db) == len(steps):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        version = version_of(db)  # another process may have got here first
        if version > len(steps):
            raise StoreError(
                f"{where}: a newer ownbench wrote this store (format {version}). Upgrade to open it."
            )
        for step in steps[version:]:
            for statement in step.split(";"):
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(steps)}")


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
