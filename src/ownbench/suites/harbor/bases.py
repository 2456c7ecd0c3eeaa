"""What a FROM line means where no image can be had."""

import os
import re
from collections.abc import Collection
from pathlib import Path

_PLAIN = re.compile(
    r"(?:docker\.io/|public\.ecr\.aws/docker/)?(?:library/)?(ubuntu|debian|buildpack-deps|python|node|golang|rust)"
    r"|ghcr\.io/laude-institute/t-bench/(?:python|ubuntu)-[\d-]+"
    r"|[\w.-]+[-_]base"
)
_PROGRAM_OF = {"node": "node", "golang": "go", "rust": "cargo"}
_LEVELS_UP = 3
_LONGEST = 1 << 16


def programs_of(image: str, also_plain: Collection[str]) -> tuple[str, ...] | None:
    """What the host must have to take the image's place, or `None` if it cannot."""
    name = re.sub(r"(?::[\w.-]+)?(?:@\S+)?$", "", image)
    if image in also_plain or name in also_plain:
        return ()
    if not (plain := _PLAIN.fullmatch(name)):
        return None
    return (_PROGRAM_OF[plain[1]],) if plain[1] in _PROGRAM_OF else ()


def dockerfile_of(image: str, task: Path) -> Path | None:
    """A benchmark's own base image lies near its tasks, with a comment on how to build it."""
    builds_it = re.compile(rf"^\s*#.*\bbuild\b.*\s(?:-t|--tag)[ =]{re.escape(image)}(?:\s|$)", re.M)
    for above in task.parents[:_LEVELS_UP]:
        for file in sorted(above.glob("*base*/Dockerfile")):
            is_readable = file.is_file() and os.access(file, os.R_OK) and file.stat().st_size < _LONGEST
            if is_readable and builds_it.search(file.read_text(errors="replace")):
                return file.resolve()
    return None
