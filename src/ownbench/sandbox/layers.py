"""Which first commands of a setup only fetch dependencies, so that their result can serve other commits.

They run where there is nothing but the manifests, so no other commit's code can get into the result.
"""

import re
import shlex

from msgspec.structs import replace

from ownbench.records import Workspace, digest
from ownbench.sandbox import source

_PACKAGE = re.compile(
    r"-q+|--quiet|-U|--upgrade"
    r"|(?![\w.-]*\.(?:whl|zip|tar|t[gbx]z)\b)[A-Za-z0-9][\w.-]*(?:[\[<>=!~; ][^/@$]*)?"
)
_REQUIREMENTS = re.compile(r" (?:-r|--requirement) ([\w.-]+)(?= |$)")
# A line of a requirements file that is a path, or an option that may name one.
_PIP_NEEDS_MORE = re.compile(rb"^\s*(?:\.|-(?!-hash))|^[^#\n]*(?:/|file:|\.(?:whl|zip|tar|t[gbx]z)\b)", re.M)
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
        needs_more = _PIP_NEEDS_MORE if "pip install" in command else _NAMES_LOCAL_CODE
        if any(map(needs_more.search, found.values())):
            break
        commands.append(command)
        manifests |= found
    if not commands:
        return blank
    return replace(
        workspace,
        tree=digest(manifests),
        only=tuple(manifests),
        leave_out=(),
        files=(),
        setup=tuple(commands),
    )


def _reads(command: str) -> tuple[str, ...] | None:
    """The files that a command needs, or `None` if it may need the whole tree."""
    if _NPM.fullmatch(command):
        return _NPM_FILES
    if command == "go mod download":
        return ("go.mod", "go.sum")
    rest = _REQUIREMENTS.sub("", command.removeprefix("python -m "))
    try:
        words = shlex.split(rest)
    except ValueError:
        return None
    is_plain = words[:2] == ["pip", "install"] and shlex.join(words) == rest
    is_fetch = is_plain and all(map(_PACKAGE.fullmatch, words[2:]))
    return tuple(_REQUIREMENTS.findall(command)) if is_fetch else None
