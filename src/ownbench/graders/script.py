"""The task's own verifier."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import msgspec

from ownbench.errors import InputError
from ownbench.graders.protocol import Grader, Tools, read_score
from ownbench.records import Positive, Task, Verdict
from ownbench.sandbox import Finished, run_process
from ownbench.text import excerpt

_INTERPRETERS = {".py": sys.executable, ".sh": "bash", ".js": "node", ".mjs": "node"}


class Script(Grader, frozen=True):
    """It gets the reply on stdin and the task in the file $OWNBENCH_TASK, and prints a score last."""

    shorthand: ClassVar[str | None] = "path"
    slow: ClassVar[bool] = True

    path: str
    timeout: Positive = 60.0
    timeout_fails: bool = False
    """Running out of time scores 0, as it should where the script runs the reply's code."""
    depends_on: tuple[str, ...] = ()

    def files(self) -> Sequence[str]:
        return (self.path, *self.depends_on)

    def check(self, task: Task) -> None:
        script = self._script(task)
        if not script.is_file() or not (script.suffix in _INTERPRETERS or os.access(script, os.X_OK)):
            raise InputError(
                f"{self.path} cannot be run. Make it executable, or end its name in .py, .sh or .js."
            )

    def inputs(self, task: Task) -> object:
        return _described(task)

    async def grade(self, task: Task, reply: str, tools: Tools) -> Verdict:
        script = self._script(task)
        command = [*filter(None, [_INTERPRETERS.get(script.suffix)]), str(script)]
        with tempfile.TemporaryDirectory(prefix="ownbench-", ignore_cleanup_errors=True) as scratch:
            # Nothing else is inherited: a list of variables to withhold would miss somebody's key.
            env = {
                "PATH": os.environ.get("PATH", os.defpath),
                "HOME": scratch,
                "TMPDIR": scratch,
                "LANG": "C.UTF-8",
                "PYTHONDONTWRITEBYTECODE": "1",
                "OWNBENCH_TASK": str(_write_task(task, Path(scratch))),
            }
            finished = await run_process(
                command, cwd=Path(scratch), env=env, seconds=self.timeout, stdin=reply.encode()
            )
        return self._verdict(finished)

    def _verdict(self, finished: Finished) -> Verdict:
        if finished.status is None:
            return Verdict(
                0.0 if self.timeout_fails else None, f"{self.path} ran for over {self.timeout:g} s"
            )
        if finished.status != 0:
            last_words = excerpt(_last_line(finished.stderr or finished.stdout), 300)
            return Verdict(None, f"{self.path} exited with status {finished.status}: {last_words}")
        last = _last_line(finished.stdout)
        for parse in (float, json.loads):
            try:
                return read_score(parse(last))
            except ValueError:
                continue
        return Verdict(None, f'{self.path} printed "{excerpt(last)}" last, not a score from 0 to 1')

    def _script(self, task: Task) -> Path:
        return Path((task.grading.files or {})[self.path])


def _described(task: Task) -> dict[str, object]:
    return {
        "id": task.id,
        "prompt": task.prompt,
        "answer": task.answer,
        "answers": task.answers,
        "choices": task.choices,
        "metadata": task.metadata or {},
    }


def _write_task(task: Task, folder: Path) -> Path:
    path = folder / "task.json"
    path.write_bytes(msgspec.json.encode(_described(task)))
    return path


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip()
