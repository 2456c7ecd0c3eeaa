"""go test, through its -json events."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from .report import Report, claim

_STATUSES = {"pass": "passed", "fail": "failed", "skip": "skipped"}


def main(command: list[str]) -> int:
    """The output is that of `go test -v`, unless the command asked for JSON itself."""
    at = 3 if command[1] == "-C" else 1
    report = claim() if command[at : at + 1] == ["test"] else None
    if not report:
        return subprocess.call(command)
    wants_json = bool({"-json", "--json", "-json=true"} & set(command))
    # -C must be the first flag.
    flags = at + (3 if command[at + 1 : at + 2] == ["-C"] else 1)
    go = (command[0], "list", *command[1:at], *command[at + 1 : flags])
    listener = _Listener(report, go)
    with subprocess.Popen([*command[:flags], "-json", *command[flags:]], stdout=subprocess.PIPE) as child:
        for line in child.stdout or ():
            event = _event(line)
            listener.hear(event)
            sys.stdout.buffer.write(line if wants_json or not event else event.get("Output", "").encode())
            sys.stdout.buffer.flush()
    return child.returncode


def _event(line: bytes) -> dict[str, Any]:
    try:
        return json.loads(line) if line.startswith(b"{") else {}
    except ValueError:
        return {}


class _Listener:
    def __init__(self, report: Report, go_list: tuple[str, ...]) -> None:
        self._report = report
        self._go_list = go_list
        self._with_tests: set[str] = set()

    def hear(self, event: dict[str, Any]) -> None:
        action, package, test = event.get("Action"), event.get("Package", ""), event.get("Test", "")
        if action != "run" and action not in _STATUSES:
            return
        if test.startswith(("Test", "Example", "Fuzz")):
            self._with_tests.add(package)
            path = _files(self._go_list, package).get(test.partition("/")[0], package)
            for each in ("started",) if action == "run" else (_STATUSES[action], "ended"):
                self._report.add(each, path, test)
        elif action == "fail" and package not in self._with_tests:
            for path in set(_files(self._go_list, package).values()) or {package}:
                self._report.add("failed", path)


@lru_cache(maxsize=None)  # noqa: UP033 (cache came with Python 3.9)
def _files(go_list: tuple[str, ...], package: str) -> dict[str, str]:
    """The file of each test in a package, which the events leave out."""
    listing = subprocess.run([*go_list, "-e", "-f", "{{.Dir}}", package], capture_output=True, text=True)
    folder = listing.stdout.strip()
    return {
        name: str(path)
        for path in (sorted(Path(folder).glob("*_test.go")) if folder else ())
        if path.is_file()
        for name in re.findall(r"^func (\w+)\(", path.read_text("utf-8", "replace"), re.MULTILINE)
    }
