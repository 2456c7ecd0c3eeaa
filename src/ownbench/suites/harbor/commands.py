"""What lines of shell ask of the system and the network, as far as reading them can tell."""

import os
import re
from collections.abc import Iterator

_START = r"(?:^|[;&|(]|\bthen|\bdo)\s*(?:\w+=\S*\s+)*"
_SYSTEM_FOLDER = r"/(?:usr(?!/src\b)|s?bin|lib)/"
_APT_INSTALL = re.compile(r"\bapt(?:-get)?\s[^;&|\n]*?\binstall\s([^;&|\n#]*)")
_NOT_A_PACKAGE = re.compile(r"(?<!\S)(?:-[ot]\s+\S+|-\S+|\d?>\s*\S*)")
_CHANGES_THE_SYSTEM = re.compile(
    rf"{_START}(?:apk|dnf|yum|microdnf|zypper|pacman|dpkg|add-apt-repository|apt-key|update-alternatives"
    r"|conda|mamba|sudo|su|setfacl|make install|install\s[^;&|\n]*-[og])\s"
    r"|\b(?:curl|wget)\s[^;&\n]*\|[^;&\n]*\b(?:ba)?sh\b"
    rf"|(?:>|\s-[oOC])\s*{_SYSTEM_FOLDER}"
    rf"|{_START}(?:ln|cp|mv|install|mkdir|chmod|touch|tee)\s[^;&|\n]*(?<=\s){_SYSTEM_FOLDER}\S*\s*(?:$|[;&|])",
    re.M,
)
_DOWNLOAD = re.compile(
    r"\b(?:curl|wget|git clone)\s[^\n]*\bhttps?://(?!localhost\b|127\.)"
    rf"|{_START}(?:uvx|uv (?:add|sync|tool|run\s[^\n]*--with)|npm (?:i|install|ci))(?:\s|$)"
)
_PIP_INSTALL = re.compile(r"\bpip3? install\s([^;&|\n#]*)")


def apt_packages(shell: str) -> list[str]:
    lists = (_NOT_A_PACKAGE.sub("", found) for found in _APT_INSTALL.findall(shell))
    return [word.strip("\"'") for words in lists for word in words.split()]


def system_change(shell: str) -> str | None:
    """The words that would install or write into the system, which is the host's and read-only."""
    return found[0].strip(" ;&|(") if (found := _CHANGES_THE_SYSTEM.search(shell)) else None


def missing_system_path(prose: str) -> str | None:
    """A path in the host's read-only folders that is not there, and so could be neither found nor made."""
    named = re.findall(rf"(?<![\w./~-]){_SYSTEM_FOLDER}[\w./-]*\w", prose)
    return next((path for path in named if not os.path.lexists(path)), None)


def downloads(line: str, dockerfile: str) -> bool:
    """Pip asks no index for a folder's own package, nor for one that the image has."""
    for arguments in _PIP_INSTALL.findall(line):
        wanted = [word.strip("\"'") for word in _NOT_A_PACKAGE.sub("", arguments).split()]
        is_missing = (word[:1].isalnum() and word not in dockerfile for word in wanted)
        if "--no-index" not in arguments and any(is_missing):
            return True
    return bool(_DOWNLOAD.search(line))


def logical_lines(script: str) -> Iterator[tuple[int, str]]:
    """With continued lines joined, and without comments."""
    number = 1
    for line in re.split(r"(?<!\\)\n", script):
        if not line.lstrip().startswith("#"):
            yield number, line.replace("\\\n", " ")
        number += line.count("\n") + 1
