"""The file of events, which only the outermost runner may write."""

from __future__ import annotations

import json
import os

VARIABLE = "OWNBENCH_TEST_EVENTS"


class Report:
    """While it is open the variable is unset, so a runner that a test starts has nowhere to report."""

    def __init__(self, path: str) -> None:
        self.path = path
        # Held from the start, since tests replace open, os.write and json.dumps with fakes.
        self._file = open(path, "ab", buffering=0)  # noqa: SIM115, PTH123
        self._encode = json.JSONEncoder().encode

    def add(self, event: str, path: str, test: str = "") -> None:
        self._file.write(f"{self._encode([event, path, test])}\n".encode())

    def close(self) -> None:
        self._file.close()
        os.environ[VARIABLE] = self.path


def claim() -> Report | None:
    path = os.environ.pop(VARIABLE, None)
    try:
        return Report(path) if path else None
    except OSError:
        return None
