"""The commands that findings suggest, quoted so that they can be pasted."""

import json
import shlex
from collections.abc import Set
from typing import NamedTuple

from ownbench.curation.health.panel import Panel
from ownbench.records import Reading, Task

_MOST_TRIALS = 3


class Commands(NamedTuple):
    suite: str
    """As it is typed from here."""
    has_files: bool
    reading: Reading = Reading()
    is_remembered: bool = True
    """Whether the last run read the suite so, in which case `grade` and `retire` need not be told."""
    shadowed: Set[str] = frozenset()
    """Ids for which `show` finds a task of another suite, which ran later."""

    def show(self, wanted: str) -> list[str]:
        return [shlex.join(["ownbench", "show", *(["--"] if wanted.startswith("-") else []), wanted])]

    def replies(self, panel: Panel, at: int) -> list[str]:
        """The task's results, or where its id leads elsewhere, a few configurations' worst trials."""
        if (task := panel.tasks[at]).id not in self.shadowed:
            return self.show(task.id)
        worst: dict[int, str] = {}
        for each in sorted(panel.graded(at), key=lambda each: each.score):
            worst.setdefault(each.config, each.trial)
        return [command for trial in [*worst.values()][:_MOST_TRIALS] for command in self.show(trial)]

    def retire(self, task: Task, reason: str) -> list[str]:
        options = ["--reason", reason, "--suite", self.suite, *([] if self.is_remembered else self._flags())]
        words = [*options, "--", task.id] if task.id.startswith("-") else [task.id, *options]
        return [shlex.join(["ownbench", "suite", "retire", *words])]

    def grade(self) -> list[str]:
        return self._on_suite("grade", *([] if self.is_remembered else self._flags()))

    def check(self, task: Task) -> list[str]:
        return self._on_suite("check", "--filter", f"id={task.id}", "--repeats", "5", *self._flags())

    def _on_suite(self, command: str, *options: str) -> list[str]:
        return [shlex.join(["ownbench", command, self.suite, *options])] if self.has_files else []

    def _flags(self) -> list[str]:
        columns, template, grader = self.reading.columns or {}, self.reading.template, self.reading.grader
        flags = [word for field, name in columns.items() for word in ("--column", f"{field}={name}")]
        if template:
            flags += ["--template", template]
        if grader:
            flags += ["--grader", grader if isinstance(grader, str) else json.dumps(grader)]
        return flags
