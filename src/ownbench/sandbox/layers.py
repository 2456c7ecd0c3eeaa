"""Which first commands of a setup only fetch dependencies, so that their result can serve other commits.

They run where there is nothing but the manifests, so no other commit's code can get into the result.
"""

import re
import shlex

from msgspec.structs import replace

from ownbench.records import Workspace, digest
from ownbench.sandbox import source

_PACKAGE = re.compile(
    r"-q+|--quiet|-U|--upgrade|[A-Za-z0-9][\w.-]*(?<!\.whl)(?<!\.gz)(?<!\.zip)(?:[\[<>=!~; ][^/@$]*)?"
)
_NPM = re.compile(
    r"npm (?:ci|install)(?: --no-audit| --no-fund)* --ignore-scripts(?: --no-audit| --no-fund)*"
)
_NPM_FILES = ("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc")
_NAMES_LOCAL_CODE = re.compile(rb'"workspaces"|"(?:file|link):|=> *\.')


def underlying(workspace: Workspace) -> Workspace | None:
    """The workspace that this one can start from: its dependencies alone, or else an empty one."""
    blank = Workspace(image=workspace.image)
    if workspace.preparation() == blank.preparation():
        return None
    if workspace.only is not None:
        return blank
    commands: list[str] = []
    manifests: dict[str, bytes] = {}
    for command in workspace.setup:
        if (names := _reads(command)) is None:
            break
        found = {name: content for name in names if (content := source.content(workspace, name)) is not None}
        if any(map(_NAMES_LOCAL_CODE.search, found.values())):
            break
        commands.append(command)
        manifests |= found
    if not commands:
        return blank
    return replace(
        workspace, tree=digest(manifests), only=tuple(manifests), leave_out=(), setup=tuple(commands)
    )


def _reads(command: str) -> tuple[str, ...] | None:
    """The files that a command needs, or `None` if it may need the whole tree."""
    if _NPM.fullmatch(command):
        return _NPM_FILES
    if command == "go mod download":
        return ("go.mod", "go.sum")
    try:
        words = shlex.split(command.removeprefix("python -m "))
    except ValueError:
        return None
    is_plain = words[:2] == ["pip", "install"] and shlex.join(words) == command.removeprefix("python -m ")
    return () if is_plain and all(map(_PACKAGE.fullmatch, words[2:])) else None
