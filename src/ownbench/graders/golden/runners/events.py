"""Reading what the hooks wrote: one JSON line of [event, path, test] for each thing that happened."""

from collections import Counter
from typing import Literal

import msgspec

from ownbench.graders.golden.runners.results import Outcome, Status

_LINE = msgspec.json.Decoder(tuple[Status | Literal["started", "ended"], str, str])


def outcomes(content: bytes) -> list[Outcome]:
    """What started and never ended has failed."""
    found = []
    running = Counter[tuple[str, str]]()
    for line in content.splitlines():
        try:
            event, path, test = _LINE.decode(line)
        except (ValueError, RecursionError):
            continue
        if event == "started":
            running[path, test] += 1
        elif event == "ended":
            running[path, test] -= 1
        else:
            found.append(Outcome(event, path, test))
    return found + [Outcome("failed", path, test) for path, test in +running]
