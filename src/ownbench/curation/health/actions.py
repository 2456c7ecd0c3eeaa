"""The commands that findings suggest, quoted so that they can be pasted."""

import shlex
from typing import NamedTuple

from ownbench.records import Task


class Commands(NamedTuple):
    suite: str
    """As it is typed from here."""
    has_files: bool

    def show(self, wanted: str) -> list[str]:
        return [shlex.join(["ownbench", "show", *(["--"] if wanted.startswith("-") else []), wanted])]

    def retire(self, task: Task, reason: str) -> list[str]:
        options = ["--reason", reason, "--suite", self.suite]
        words = [*options, "--", task.id] if task.id.startswith("-") else [task.id, *options]
        return [shlex.join(["ownbench", "suite", "retire", *words])]

    def grade(self) -> list[str]:
        return self._on_suite("grade")

    def check(self, task: Task) -> list[str]:
        return self._on_suite("check", "--filter", f"id={task.id}", "--repeats", "5")

    def _on_suite(self, command: str, *options: str) -> list[str]:
        return [shlex.join(["ownbench", command, self.suite, *options])] if self.has_files else []
