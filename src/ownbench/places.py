"""Paths as users give them, and where ownbench keeps what belongs to no one project."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def cache_path() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "ownbench")
    return Path(os.environ.get("OWNBENCH_CACHE") or usual).expanduser().resolve()
