"""Who would own each file of an image. A box has one user, so this is kept beside it."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ownbench.records.machine import ROOT, BuildStep
from ownbench.sandbox.machines.room import OWN, Rights
from ownbench.sandbox.machines.system import OWNERS_LOG

_NOT_WALKED = ("/env", OWN)


def user_of(written: str) -> str:
    """From `USER` or `--chown`, which may add a group."""
    name = written.partition(":")[0]
    return ROOT if name in ("", "0") else name


class Owners:
    def __init__(self, tree: Path) -> None:
        self._tree = tree
        self._found = dict(self._walk())
        self._owners = dict.fromkeys(self._found, ROOT)
        self._names: dict[str, str] = {}
        """Of users, by their numbers."""

    def note(self, step: BuildStep) -> None:
        """After each step. RUN owns what it adds, and COPY also the files that it writes over."""
        before, self._found = self._found, dict(self._walk())
        for path, status in self._found.items():
            is_copied = step.sources and path in before and status.st_ctime_ns != before[path].st_ctime_ns
            if path not in before or (is_copied and not stat.S_ISDIR(status.st_mode)):
                self._owners[path] = user_of(step.user)
        log = self._tree / OWNERS_LOG.lstrip("/")
        if log.is_file() and not log.is_symlink():
            words = os.fsdecode(log.read_bytes()).split("\0")
            for user, what in zip(words[::2], words[1::2], strict=False):
                (self._owners if what.startswith("/") else self._names)[what] = user_of(user)
            log.unlink()

    def rights(self, user: str) -> Rights:
        """Groups are not followed, so a file that only a group may read is sealed."""
        if user == ROOT:
            return Rights()
        name = self._names.get(user, user)
        spellings = {name, *(number for number, each in self._names.items() if each == name)}
        writable, sealed = set(), set()
        for path, status in self._found.items():
            if stat.S_ISLNK(status.st_mode):
                continue
            reading = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
            if (
                self._owners[path] in spellings
                or status.st_mode & (stat.S_IWOTH | reading) == stat.S_IWOTH | reading
            ):
                writable.add(path)
            elif not status.st_mode & reading:
                sealed.add(path)
        return Rights(_outermost(writable), _outermost(sealed))

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            with contextlib.suppress(PermissionError):
                for entry in os.scandir(f"{self._tree}{folder}"):
                    if (path := f"{folder}/{entry.name}") not in _NOT_WALKED:
                        yield path, entry.stat(follow_symlinks=False)
                        waiting += [path] if entry.is_dir(follow_symlinks=False) else []


def _outermost(paths: set[str]) -> tuple[str, ...]:
    return tuple(sorted(path for path in paths if paths.isdisjoint(map(str, PurePosixPath(path).parents))))
