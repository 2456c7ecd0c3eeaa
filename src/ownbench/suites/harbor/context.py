"""The files that a Dockerfile can copy."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path


def matches(context: Path, written: str) -> list[Path]:
    """As for an engine, no path leads above the context."""
    relative = posixpath.normpath(f"/{written}").lstrip("/")
    if not written or (context / relative).exists():
        return [context / relative] if written else []
    return sorted(context.glob(re.sub(r"\*+", "*", relative)))


def ignored_among(sources: Sequence[Path], context: Path) -> str | None:
    """A file that .dockerignore may keep out of the image. Patterns match widely: they may hide answers."""
    if not (file := context / ".dockerignore").is_file():
        return None
    lines = map(str.strip, file.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    written = [posixpath.normpath(line).lstrip("/") for line in lines if line and line[0] not in "#!"]
    patterns = [pattern.replace("**/", "*") + below for pattern in written for below in ("", "/*")]
    paths = (path.relative_to(context).as_posix() for each in sources for path in (each, *each.rglob("*")))
    return next((path for path in paths if any(fnmatchcase(path, each) for each in patterns)), None)
