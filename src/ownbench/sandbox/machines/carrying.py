"""Carries what changed in one box over to another. It runs inside them, on the standard library of 3.8.

It reads one JSON object of orders on stdin, and prints one JSON value.
"""

from __future__ import annotations

import base64
import contextlib
import json
import os
import re
import shutil
import stat
import sys
from pathlib import Path
from typing import Any


def _is_under(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(folder.rstrip("/") + "/") for folder in folders)


def _mount_points() -> set[str]:
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    plain = (
        re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), line.split()[4]) for line in lines
    )
    return set(map(os.fsdecode, plain))


def listing(skipped: list[str]) -> dict[str, list[int]]:
    """The mode, size and time of all that is the machine's own."""
    passed_over = _mount_points() | set(skipped)
    found, waiting = {}, ["/"]
    while waiting:
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(waiting.pop())):
                if entry.path in passed_over or entry.name == "__pycache__":
                    continue
                status = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    found[entry.path] = [status.st_mode, 0, 0]
                    waiting.append(entry.path)
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    found[entry.path] = [status.st_mode, status.st_size, status.st_mtime_ns]
    return found


def changes(skipped: list[str], before: dict[str, list[int]], room: int) -> dict[str, Any]:
    """The smallest files first, for as long as there is `room`."""
    now = listing(skipped)
    entries: list[dict[str, Any]] = [{"path": _packed(path)} for path in before if path not in now]
    too_large = []
    for path in sorted(
        (path for path in now if now[path] != before.get(path)), key=lambda path: now[path][1]
    ):
        mode, size, modified = now[path]
        room -= size + len(path) + 64
        if room < 0:
            too_large.append(os.fsencode(path).decode(errors="replace"))
            continue
        with contextlib.suppress(OSError):
            content = _packed(_content(Path(path), mode))
            entries.append({"path": _packed(path), "mode": mode, "content": content, "modified": modified})
    return {"entries": entries, "too_large": too_large[-20:]}


def restore(entries: list[dict[str, Any]], writable: list[str], closed: list[str]) -> list[str]:
    """Returns the paths that were not the agent's to change, or that link to what it may not read."""
    by_path = {os.fsdecode(base64.b64decode(entry["path"])): entry for entry in entries}
    gone = sorted((path for path in by_path if "mode" not in by_path[path]), reverse=True)
    refused, placed = [], []
    for path in (*gone, *sorted(by_path.keys() - set(gone))):
        real = os.path.join(os.path.realpath(Path(path).parent), Path(path).name)  # noqa: PTH118
        if not _is_under(real, writable) or _is_under(real, closed):
            refused.append(path)
        elif "mode" in by_path[path]:
            with contextlib.suppress(OSError):
                _place(Path(real), by_path[path])
                placed.append(real)
        else:
            with contextlib.suppress(OSError):
                _clear(Path(real))
    for path in reversed(placed):  # a folder that cannot be written is closed after its files are in it
        if not Path(path).is_symlink():
            Path(path).chmod(by_path.get(path, {}).get("mode", 0o755) & 0o1777)
        elif _is_under(os.path.realpath(path), closed):
            Path(path).unlink()
            refused.append(path)
    return [os.fsencode(path).decode(errors="replace") for path in refused]


def _place(path: Path, entry: dict[str, Any]) -> None:
    if stat.S_ISDIR(entry["mode"]) and path.is_dir() and not path.is_symlink():
        return
    _clear(path)
    content = base64.b64decode(entry.get("content", ""))
    path.parent.mkdir(parents=True, exist_ok=True)
    if stat.S_ISDIR(entry["mode"]):
        path.mkdir()
    elif stat.S_ISLNK(entry["mode"]):
        path.symlink_to(os.fsdecode(content))
    else:
        path.write_bytes(content)
        os.utime(path, ns=(entry.get("modified", 0),) * 2)


def _clear(path: Path) -> None:
    """A folder goes only once it is empty, since it may hold what the agent never saw."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path / "__pycache__", ignore_errors=True)
        path.rmdir()
    elif os.path.lexists(path):
        path.unlink()


def _content(path: Path, mode: int) -> str | bytes:
    if stat.S_ISLNK(mode):
        return os.readlink(path)  # noqa: PTH115 (Path.readlink came with 3.9)
    return path.read_bytes() if stat.S_ISREG(mode) else b""


def _packed(value: str | bytes) -> str:
    return base64.b64encode(os.fsencode(value)).decode()


if __name__ == "__main__":
    orders = json.load(sys.stdin)
    json.dump(globals()[orders.pop("do")](**orders), sys.stdout)
