"""Finding a corpus's files, and cutting it into shards. The cuts never depend on the number of workers."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from ownbench.contamination.scanning import parquet
from ownbench.contamination.scanning.formats import PARQUET_SIGNATURE, Format, format_from, is_packed
from ownbench.contamination.scanning.shards import Shard
from ownbench.contamination.scanning.streams import CHUNK, compression_of
from ownbench.contamination.scanning.words import words
from ownbench.errors import InputError
from ownbench.text import excerpt, well_formed

SHARD_BYTES = 8 << 20

_NEVER_CORPUS = (".git", ".ownbench", "__pycache__", ".DS_Store")


class Listing:
    """Each file once, however many links lead to it."""

    def __init__(self, paths: Sequence[Path], exclude: Sequence[str], own: Collection[Path]) -> None:
        """`own` are the suite's files and the store, which count only if they are named outright."""
        self.files: list[tuple[Path, int]] = []
        """With their sizes."""
        self.unreadable: list[tuple[str, str]] = []
        self.own_left_out: list[str] = []
        self._exclude = [pattern.rstrip("/") for pattern in exclude]
        self._own = {_identity(path.stat()) for path in own if path.exists()}
        self._seen: set[tuple[int, int]] = set()
        for path in paths:
            if not os.path.lexists(path):
                mend = "Check the path. In Python, give text as documents=[...]."
                raise InputError(f"there is no such file or folder. {mend}", excerpt(name_of(path), 200))
        for path in paths:
            waiting = self._visit(path, is_named=True)
            while waiting:
                waiting += self._visit(waiting.pop(), is_named=False)
        for path, _ in self.files:
            if parquet.is_named(path.name):
                try:
                    parquet.require_extra()
                except InputError as error:
                    raise error.at(name_of(path)) from None

    def _visit(self, path: Path, *, is_named: bool) -> list[Path]:
        """Gives what is in a folder, last first."""
        if self._is_excluded(path) or (not is_named and path.name in _NEVER_CORPUS):
            return []
        try:
            status = path.stat()
            if _identity(status) in self._seen:
                return []
            if not is_named and _identity(status) in self._own:
                self.own_left_out.append(name_of(path))
                return []
            self._seen.add(_identity(status))
            if stat.S_ISDIR(status.st_mode):
                return sorted(path.iterdir(), reverse=True)
        except OSError as error:
            problem = f"cannot be read ({error.strerror}). Check its path and permissions."
            self.unreadable.append((name_of(path), problem))
            return []
        if stat.S_ISREG(status.st_mode):
            self.files.append((path, status.st_size))
        else:
            self.unreadable.append((name_of(path), "this is a pipe or a device. Save its data to a file."))
        return []

    def _is_excluded(self, path: Path) -> bool:
        return any(fnmatch(f"/{path}", f"*/{pattern.lstrip('/')}") for pattern in self._exclude)


def name_of(path: Path) -> str:
    return well_formed(str(path))


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def file_shards(path: Path, size: int, fields: tuple[str, ...], n: int) -> list[Shard]:
    whole = Shard(name_of(path), path, size, fields)
    if size <= SHARD_BYTES:
        return [whole]
    try:
        return list(_pieces(whole, path, n)) or [whole]
    except (OSError, InputError):  # scanning it meets the same fault, and tells of it
        return [whole]


def _pieces(whole: Shard, path: Path, n: int) -> Iterator[Shard]:
    with path.open("rb") as file:
        head = file.read(CHUNK)
        if head.startswith(PARQUET_SIGNATURE):
            parquet.require_extra()
            groups, before = parquet.row_groups(path), 0
            for number, rows in enumerate(groups):
                size = whole.size * (number + 1) // len(groups) - whole.size * number // len(groups)
                yield whole._replace(size=size, start=before, row_group=number)
                before += rows
            return
        if compression_of(head) or is_packed(path.name):
            return
        form = format_from(path.name, head)
        if form.kind == "json" or not form.encoding.startswith("utf-8"):
            return
        start = 0
        for near in range(SHARD_BYTES, whole.size, SHARD_BYTES):
            file.seek(near)
            if cut := _cut(file.read(min(SHARD_BYTES, 4 * CHUNK)), form, n):
                end = near + cut[0]
                yield whole._replace(start=start, size=end - start, format=form, overlap=cut[1])
                start = end
        yield whole._replace(start=start, size=whole.size - start, format=form)


def _cut(data: bytes, form: Format, n: int) -> tuple[int, bytes] | None:
    """Where a piece can end in `data`, and its overlap."""
    blank = b"\n" if form.kind == "jsonl" or data.count(b"\n") > 1 else b" "
    if not (end := data.find(blank) + 1):
        return None
    if form.kind == "jsonl":
        return end, b""
    for reach in (n * 100, len(data)):
        overlap = data[end : data.rfind(blank, 0, end + reach) + 1]
        if len(words(overlap.decode(errors="ignore"))) >= n:
            return end, overlap
    return None


def document_shards(documents: Iterable[object]) -> Iterator[Shard]:
    held: list[str] = []
    before = size = 0
    for document in documents:
        if not isinstance(document, str):
            problem = f"this is {type(document).__name__}, not text. Give each document as a string."
            raise InputError(problem, f"document {before + len(held) + 1}")
        held.append(document)
        size += len(document) + 1
        if size >= SHARD_BYTES // 2:
            yield Shard(None, held, size, start=before)
            held, before, size = [], before + len(held), 0
    if held:
        yield Shard(None, held, size, start=before)
