"""Files and folders that appear whole or not at all, and names for what goes in them."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from ownbench.errors import InputError
from ownbench.records import digest, new_id
from ownbench.sandbox.folders import remove

_LONGEST_NAME = 60
_HASH_LENGTH = 10


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is whole."""
    with drafting(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        yield out


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write such a file."""
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    draft = path if is_device else target.with_name(f".{target.name}.{new_id()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if not is_device:
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}). Choose another path.", str(path)) from None
    finally:
        if not is_device:
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def filling(path: Path) -> Iterator[Path]:
    """A draft of the folder `path`, which must be new or empty. A new one is readable by its owner alone."""
    draft = None
    try:
        target = path.resolve()
        if (exists := target.exists()) and (not target.is_dir() or any(target.iterdir())):
            raise InputError("is in use, and nothing is overwritten. Name a new or empty folder.", str(path))
        # An empty folder may be a mount or somebody's working folder, so it is filled and not replaced.
        draft = (target if exists else target.parent) / f".ownbench-{new_id()}"
        draft.mkdir(mode=0o700, parents=True)
        yield draft
        if exists:
            for each in list(draft.iterdir()):
                each.rename(target / each.name)
        else:
            draft.rename(target)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error
        raise InputError(f"cannot be filled ({cause}). Check space and permissions.", str(path)) from None
    finally:
        if draft:
            with contextlib.suppress(OSError):
                remove(draft)


def file_names(ids: Iterable[str]) -> dict[str, str]:
    """A distinct name for each id that suits Harbor, a Docker tag and a file system that ignores case.

    An id keeps its plain form unless another has the same, so the order of the ids does not matter.
    """
    plain = {each: _plain(each) for each in ids}
    uses = Counter(plain.values())
    return {
        each: name if name and (uses[name] == 1 or name == each) else _with_hash(name, each)
        for each, name in plain.items()
    }


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    joined = re.sub(r"[^a-z0-9]+", lambda gap: gap[0] if gap[0] in ("_", ".") else "-", letters)
    return joined.strip("-_.")[:_LONGEST_NAME].rstrip("-_.")


def _with_hash(name: str, text: str) -> str:
    """No plain name has two hyphens in a row."""
    return f"{name or 'id'}--{digest(text)[:_HASH_LENGTH]}"
