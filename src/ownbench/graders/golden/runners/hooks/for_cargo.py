"""cargo test, which is told to start each test program through `for_libtest`."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path

from .report import claim

_ERROR_PLACE = re.compile(rb"\s*--> (.+\.rs):\d+:\d+\s*")


def main(command: list[str]) -> int:
    at = _subcommand_at(command)
    report = claim() if command[at] in ("test", "t") else None
    if not report:
        return subprocess.call(command)
    root = _workspace_root(command)
    wrap = Path(__file__).with_name("wrap.py")
    runner = json.dumps([sys.executable, "-I", "-S", str(wrap), "libtest", report.path, str(root)])
    setting = ["--config", f"target.'cfg(all())'.runner = {runner}"]
    uncompiled = []
    with subprocess.Popen(
        [*command[: at + 1], *setting, *command[at + 1 :]], stderr=subprocess.PIPE
    ) as child:
        previous = b""
        for line in child.stderr or ():
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            place = _ERROR_PLACE.fullmatch(line) if previous.startswith(b"error") else None
            if place:
                uncompiled.append(root / place[1].decode(errors="replace"))
            previous = line
    for path in uncompiled if child.returncode else ():
        report.add("failed", str(path))
    return child.returncode


def _subcommand_at(command: list[str]) -> int:
    for at in range(1, len(command)):
        if not command[at].startswith(("-", "+")) and command[at - 1] not in ("--color", "--config", "-Z"):
            return at
    return 0


def _workspace_root(command: list[str]) -> Path:
    """The compiler's paths are from there."""
    manifest = re.search(r"\0--manifest-path[=\0]([^\0]+)", "\0".join(command))
    question = [command[0], "locate-project", "--workspace", "--message-format=plain"]
    answer = subprocess.run(
        question + ([f"--manifest-path={manifest[1]}"] if manifest else []), capture_output=True, text=True
    )
    return Path(answer.stdout.strip()).parent
