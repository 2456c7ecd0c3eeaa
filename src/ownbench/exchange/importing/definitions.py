"""The tasks and configurations of an imported suite, as later files add to what is known of them."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from ownbench.exchange.importing.protocol import OutsideConfig, OutsideTask
from ownbench.records import IMPORTED, Config, Grading, Task

_UNKNOWN_TASK = Task(id="", prompt="", grading=Grading(IMPORTED), grade_key=IMPORTED)


def with_tasks(stored: Sequence[Task], outside: Sequence[OutsideTask]) -> tuple[Task, ...]:
    tasks = {task.id: task for task in stored}
    for each in outside:
        task, said = tasks.get(each.id, _UNKNOWN_TASK), _said(each)
        if "answer" in said:
            said["answers"] = (said.pop("answer"),)
        if "metadata" in said:
            said["metadata"] = (task.metadata or {}) | said["metadata"]
        tasks[each.id] = replace(task, **said)
    return tuple(tasks.values())


def reworded(stored: Sequence[Task], outside: Sequence[OutsideTask]) -> list[str]:
    """The ids of the tasks that both sides have with a prompt, and not the same one."""
    prompts = {task.id: task.prompt for task in stored if task.prompt}
    return [each.id for each in outside if each.prompt and prompts.get(each.id, each.prompt) != each.prompt]


def look_alikes(names: Iterable[str]) -> tuple[str, str] | None:
    """The first two that differ only in case, spacing, a final stop or the encoding of their letters."""
    first: dict[str, str] = {}
    for name in names:
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        if first.setdefault(plain, name) != name:
            return first[plain], name
    return None


def with_config(stored: Config | None, outside: OutsideConfig) -> Config:
    return replace(stored or Config(harness=IMPORTED), **_said(outside))


def is_other_setup(stored: Config, outside: OutsideConfig) -> bool:
    said = _said(outside)
    settings = (name for name in said if name != "tags")
    return any(getattr(stored, name) not in (None, IMPORTED, said[name]) for name in settings)


def _said(record: OutsideConfig | OutsideTask) -> dict[str, Any]:
    return {name: value for name, value in asdict(record).items() if value is not None and value != ()}
