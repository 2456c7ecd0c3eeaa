"""An attempt at a golden task, laid out for grading."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import unified_diff

from ownbench.records import Step, Task
from ownbench.sandbox import Base, Change


@dataclass(frozen=True, kw_only=True)
class Work:
    task: Task
    base: Base
    change: Change
    reference: Change
    """Empty if the task has no reference patch."""
    hidden: Change
    """The hidden tests, as a change to the base."""
    is_test: Callable[[str], bool]
    message: str
    """The agent's final message."""
    steps: tuple[Step, ...]

    def is_inline(self, test: str) -> bool:
        """Whether the test of this name lives among the code, as doctests and Rust's unit tests do."""
        path = test.partition("::")[0]
        return not self.is_test(path) and any(
            path in each for each in (self.base.files, self.reference, self.change)
        )


def changed_lines(change: Change) -> int:
    """Lines added and removed. A binary file counts as one, and a file that only moved as none."""
    removed = {file.before for file in change.values() if file.after is None}
    moved = removed & {file.after for file in change.values() if file.before is None}
    return sum(
        _lines(file.before or b"", file.after or b"")
        for file in change.values()
        if not (None in (file.before, file.after) and (file.before or file.after) in moved)
    )


def _lines(before: bytes, after: bytes) -> int:
    if b"\0" in before or b"\0" in after:
        return 1
    old, new = (content.decode("latin-1").splitlines() for content in (before, after))
    return sum(line[0] in "+-" for line in list(unified_diff(old, new, n=0))[2:])
