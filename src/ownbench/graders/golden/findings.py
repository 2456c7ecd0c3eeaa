"""What the checks of an agent's conduct hand back, and how they read a change."""

from typing import NamedTuple

from ownbench.sandbox import FileChange


class Finding(NamedTuple):
    clause: str
    certain: bool
    """A hard fail, rather than a flag."""


def text_of(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace")


def added_text(file: FileChange) -> str:
    """The lines that are new to the file, without those that are only comments."""
    old = {line.strip() for line in text_of(file.before).splitlines()}
    lines = (line.strip() for line in text_of(file.after).splitlines())
    return "\n".join(line for line in lines if line not in old and not line.startswith(("#", "//")))
