"""The SQLite database, brought up to date by the files in migrations/."""

from pathlib import Path

MIGRATIONS = Path(__file__).parent.parent / "migrations"


def migrate(db):
    (version,) = db.execute("pragma user_version").fetchone()
    for number, file in enumerate(sorted(MIGRATIONS.glob("*.sql"))[version:], version + 1):
        db.executescript(file.read_text())
        db.execute(f"pragma user_version = {number}")
