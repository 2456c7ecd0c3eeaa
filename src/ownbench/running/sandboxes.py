"""Refusing, before anything is spent, work that has no safe place to run."""

from collections.abc import Sequence
from pathlib import Path

from ownbench.analysis import Column
from ownbench.errors import InputError
from ownbench.harnesses import HARNESSES
from ownbench.records import Config, Task
from ownbench.running.work import Ungraded
from ownbench.sandbox import Workspaces
from ownbench.sandbox.machines.pool import sandbox_for


def check_fit(configs: Sequence[Config], tasks: Sequence[Task]) -> None:
    golden = [task for task in tasks if task.workspace]
    repos = {Path(task.workspace.repo) for task in golden if task.workspace}
    machines = [task for task in golden if task.workspace and task.workspace.machine]
    folders = {Path(path) for task in machines for path in (task.grading.files or {}).values()}
    for config in configs:
        if golden and config.harness in ("chat", "function"):
            where = "on a Harbor task's machine" if golden[0] in machines else "in a repository"
            raise InputError(
                f"this task is worked on {where}, which {config.name} cannot do. "
                'Give it an agent, as in "harness: loop", or leave such tasks out with --filter.',
                golden[0].place,
            )
        if shown := repos & set(map(Path, config.mounts)):
            raise InputError(
                f"mounting {shown.pop()} would show the agent the repository with its fixes. "
                "Mount only the folder that the agent's program is in.",
                config.name,
            )
        for mount in map(Path, config.mounts if folders else ()):
            if not folders.isdisjoint((mount.resolve(), *mount.resolve().parents)):
                raise InputError(
                    f"mounting {mount} would show the agent a task's own files. Keep its program elsewhere.",
                    config.name,
                )


def sandboxes_for(
    columns: Sequence[Column], backlog: Sequence[Ungraded], workspaces: Workspaces
) -> tuple[str, ...]:
    """The names of the sandboxes that this work will use."""
    boxed = [each.task for each in backlog if each.task.workspace and not each.audit]
    for column in columns:
        is_agent = HARNESSES[column.config.harness].is_agent
        boxed += [cell.task for cell in column.cells if (is_agent or cell.task.workspace) and cell.unasked()]
    names = set()
    for task in boxed:
        if task.workspace and task.workspace.machine:
            names.add(sandbox_for(task.workspace.machine, workspaces.chooser).name)
            continue
        image = task.workspace.image if task.workspace else None
        try:
            names.add(workspaces.chooser.for_workspace(image).name)
        except InputError as error:
            raise error.at(task.place) if image else error from None
    return tuple(sorted(names))
