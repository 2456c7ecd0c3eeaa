"""Queries worth a task, as commands to complete and as a draft file."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from ownbench.curation.drift.outcome import Proposal
from ownbench.errors import InputError
from ownbench.suites.project import is_there
from ownbench.writing import replacing
from ownbench.yaml_style import BlockDumper

_HEADING = """\
# A DRAFT: real queries that no task covers. They may hold personal data.
# In each that you keep, put an answer in place of the TODO line. Until then it does not load.
"""
_LAST_OPTIONS = ("--origin", "production", "--answer")
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\t": r"\t"})


def destination(suite: str | None, columns: Mapping[str, str]) -> list[str]:
    """The options that send a task to `suite`, which is None for the default one."""
    named = (word for field, name in columns.items() for word in ("--column", f"{field}={name}"))
    return [*(["--to", suite] if suite else []), *named]


def command_for(prompt: str, options: Sequence[str]) -> str:
    """It ends at --answer, so that pasting it as it is cannot add a task with a placeholder for a key."""
    argument = f" {prompt}" if prompt.startswith("-") else prompt
    return f"ownbench suite add {_quoted(argument)} {shlex.join([*options, *_LAST_OPTIONS])}"


def _quoted(text: str) -> str:
    """On one line: a terminal shows a tab as spaces, and Markdown indents each line of a command."""
    if "\n" in text or "\t" in text:
        return f"$'{text.translate(_ESCAPES)}'"
    return shlex.quote(text)


def check_draft_path(path: Path, suite: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("a draft is YAML. End its name with .yaml.", str(path))
    if is_there(path):
        raise InputError("is already there, and may hold your answers. Name a new file.", str(path))
    file, folder = path.resolve(), suite.resolve()
    if file.is_relative_to(folder) and not any(part[0] in "._~" for part in file.relative_to(folder).parts):
        mend = 'Put it elsewhere, or start its name with "_".'
        raise InputError(f"a draft here would stop the suite from loading. {mend}", str(path))


def write_draft(path: Path, proposals: Sequence[Proposal]) -> None:
    drafts = [{"prompt": each.prompt, "origin": "production", "TODO": "answer"} for each in proposals]
    with replacing(path) as out:
        out.write(_HEADING)
        yaml.dump(drafts, out, BlockDumper, allow_unicode=True, sort_keys=False, width=110)
