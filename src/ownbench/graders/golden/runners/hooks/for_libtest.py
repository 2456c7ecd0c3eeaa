"""One Rust test program. Its log file is read, since a test can print anything to its output."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

from .report import Report


def main(arguments: list[str]) -> int:
    events, root, *command = arguments
    source = _first_source(Path(command[0]))
    if not source or "--list" in command:
        return subprocess.call(command)
    report, path = Report(events), str(Path(root, source))
    listing = subprocess.run([*command[:1], "--list", *command[1:]], capture_output=True).stdout
    tests = re.findall(r"^(\S+): test$", listing.decode(errors="replace"), re.MULTILINE)
    for test in tests:
        report.add("started", path, test)
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        status = subprocess.call([*command[:1], "--logfile", log.name, *command[1:]])
        lines = [line.split() for line in log]
    passed = {words[1] for words in lines if len(words) == 2 and words[0] == "ok"}
    skipped = {words[-1] for words in lines if words and words[0] in ("ignored", "ignored:")}
    for test in tests:
        report.add("passed" if test in passed else "skipped" if test in skipped else "failed", path, test)
        report.add("ended", path, test)
    return status


def _first_source(program: Path) -> str | None:
    """`None` for a documentation test, whose name shifts with its line, and for a harness of its own."""
    try:
        rule = program.with_suffix(".d").read_text(errors="replace")
        is_libtest = b"Write logs to the specified file" in program.read_bytes()
    except OSError:
        return None
    found = re.search(r": ((?:\\ |\S)+)", rule)
    return found[1].replace("\\ ", " ") if found and is_libtest else None
