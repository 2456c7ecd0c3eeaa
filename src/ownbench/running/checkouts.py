"""Which files have changed since a run: by content in a git repository, and elsewhere by time."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ownbench.records import Checkout, digest, path_digest
from ownbench.sandbox import SandboxError
from ownbench.sandbox.git import git, listed
from ownbench.text import well_formed

_MOST_CHANGES = 2000
_LARGEST_READ = 1 << 20
"""In bytes. A larger file is known by its size and time, so that starting a run stays quick."""
_NOT_CODE = frozenset([".git", ".gitignore", ".ownbench", ".DS_Store", "__pycache__"])
_CACHES = frozenset([".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache"])


def checkout_of(folder: Path, store: Path, *, with_changes: bool) -> Checkout | None:
    """`None` where git is absent, has no commit yet, or does not track `folder`."""
    try:
        if (top := repository_of(folder)) is None:
            return None
        commit = _git(top, "rev-parse", "HEAD").decode().strip()
        differing = _differing(top, commit, store)
    except SandboxError:
        return None
    printed_to = [name for name in differing[:_MOST_CHANGES] if is_printed_to(top / name)]
    names = [name for name in differing if name not in printed_to]
    changes = None
    if with_changes and len(names) <= _MOST_CHANGES:
        changes = {well_formed(name): _signature(top / name, store) for name in names}
    return Checkout(
        commit=commit, dirty=bool(names), changes=changes, outputs=tuple(map(well_formed, printed_to))
    )


def repository_of(folder: Path) -> Path | None:
    """The top of the repository that tracks `folder`."""
    try:
        top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n"))).resolve()
        return None if top != folder and _ignored(top, [str(folder)]) else top
    except SandboxError:
        return None


def changed_since(then: Checkout, top: Path, store: Path) -> list[Path] | None:
    """The files whose content is not as it was. `None` if this repository lacks that commit.

    Committing a change that the run had already seen changes nothing.
    """
    before = then.changes or {}
    try:
        names = {name for name in _differing(top, then.commit, store) if well_formed(name) not in before}
        altered = [name for name, held in before.items() if _signature(top / name, store) != held]
        names |= {*altered} - _ignored(top, altered)
    except SandboxError:
        return None
    return [top / name for name in sorted(names - {*then.outputs})]


def written_since(path: Path, moment: float, store: Path) -> Iterator[Path]:
    """The files at or under `path` that were written after a time. One that was removed goes unseen."""
    if path.is_file() and _written(path) > moment:
        yield path
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if _may_be_code(Path(folder, name), path, store))
        found = (Path(folder, name) for name in sorted(files))
        yield from (file for file in found if _written(file) > moment and _may_be_code(file, path, store))


def is_printed_to(path: Path) -> bool:
    """Whether this process's output goes to `path`, as in `ownbench run > run.log`."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return True
    return False


def _git(folder: Path, *arguments: str) -> bytes:
    return git(folder, *arguments, as_user=True)


def _differing(top: Path, commit: str, store: Path) -> list[str]:
    """The files that are not as in `commit`, less those that git ignores."""
    tracked = _git(top, "diff", "--name-only", "--no-renames", "-z", "--end-of-options", commit, "--")
    untracked = _git(top, "ls-files", "--others", "--exclude-standard", "-z")
    names = {name.removesuffix("/") for name in listed(tracked + untracked)}
    return sorted(name for name in names if _may_be_code(top / name, top, store))


def _ignored(top: Path, names: Sequence[str]) -> set[str]:
    asked = b"".join(os.fsencode(name) + b"\0" for name in names)
    return set(listed(git(top, "check-ignore", "-z", "--stdin", stdin=asked, as_user=True, also_fine=1)))


def _may_be_code(path: Path, top: Path, store: Path) -> bool:
    # A store that is kept in a folder of other work owns only its own files there.
    is_stored = path.is_relative_to(store / "locks") or (
        path.parent == store and path.name.startswith(("store.db", "open.lock"))
    )
    return not is_stored and (_NOT_CODE | _CACHES).isdisjoint(path.relative_to(top).parts)


def _signature(path: Path, store: Path) -> str | None:
    try:
        if path.is_symlink():
            return digest(os.fsencode(path.readlink()))
        if (path / ".git").exists():  # a submodule
            return digest(checkout_of(path, store, with_changes=True) if repository_of(path) == path else "")
        status = path.stat()
        is_read = path.is_file() and status.st_size <= _LARGEST_READ
        return path_digest(path) if is_read else digest((status.st_size, status.st_mtime_ns))
    except OSError:
        return None


def _written(path: Path) -> float:
    try:
        return path.stat().st_ctime  # unlike the modified time, moving or unpacking a file sets it too
    except OSError:
        return 0
