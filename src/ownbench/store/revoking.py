"""Ending every link to a store."""

from pathlib import Path


def forget_secret(folder: Path) -> None:
    """The next to ask for the secret makes a new one."""
    (folder / "secret").unlink(missing_ok=True)
