"""The files on this machine that a task's grade depends on."""

import os
import re
from pathlib import Path

from ownbench.errors import InputError
from ownbench.graders import grader_for
from ownbench.graders.script import Script
from ownbench.records import Task

_LITTER = {".git", "__pycache__", ".ownbench", ".DS_Store"}
_NO_LOOKUP = r"(?<![\w\])]\[)(?<!\.get\()"


def files_in(top: Path) -> list[Path]:
    """The file itself, or those in the folder."""
    if not top.is_dir():
        return [top]
    found = sorted(each for each in top.rglob("*") if _LITTER.isdisjoint(each.relative_to(top).parts))
    for each in found:
        if each.is_symlink() and (each.is_dir() or not each.resolve().is_relative_to(top)):
            raise InputError(f"{each.name} is a link to a folder, or out of {top.name}. Put a copy there.")
    return [each for each in found if each.is_file()]


def grading_files(task: Task) -> list[Path]:
    """With what a script imports or opens beside itself, since it sees its whole folder."""
    files = dict.fromkeys(file for path in task.grading.paths.values() for file in files_in(path))
    if isinstance(grader := grader_for(task.grading), Script):
        waiting = [task.grading.paths[grader.path]]
        neighbours = {each for each in waiting[0].parent.iterdir() if not each.name.startswith(".")}
        neighbours -= {waiting[0]}
        while waiting:
            code = waiting.pop().read_text(errors="replace")
            for neighbour in sorted(each for each in neighbours if _is_used(each, code)):
                neighbours.remove(neighbour)
                files |= dict.fromkeys(used := files_in(neighbour))
                waiting += [each for each in used if each.suffix in (".py", ".sh", ".js", ".mjs", ".cjs")]
    return list(files)


def inferred(task: Task) -> list[Path]:
    """The grading files that the task does not list."""
    listed = task.grading.paths.values()
    return [file for file in grading_files(task) if not any(map(file.is_relative_to, listed))]


def common_folder(files: list[Path]) -> Path:
    return Path(os.path.commonpath([file.parent for file in files]))


def _is_used(path: Path, code: str) -> bool:
    if path.stem not in code:
        return False
    name, stem = re.escape(path.name), re.escape(path.stem)
    # task["answers"] and {"answers": 1} do not name a folder.
    as_path = rf"""["'/]{name}["'/]""" if path.suffix else rf"""{_NO_LOOKUP}["'/]{name}(?:/|["'](?!:))"""
    forms = [as_path, rf"^\s*(?:source|\.|bash|sh|cat)\s.*\b{name}\b"]
    if path.suffix == ".py" or path.is_dir():
        forms.append(rf"^\s*(?:from\s+{stem}\b|import\s+(?:[\w. ]+,\s*)*{stem}\b)")
    elif path.suffix in (".js", ".mjs", ".cjs", ".json"):
        forms.append(rf"""["']\./{stem}["']""")
    return bool(re.search("|".join(forms), code, re.MULTILINE))
