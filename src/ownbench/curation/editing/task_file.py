"""A task file, which is replaced only by a version that has been loaded and found right."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ownbench.curation.editing import in_json, in_table, in_yaml
from ownbench.curation.editing.source import Source
from ownbench.errors import InputError
from ownbench.records import Reading, Task, new_id
from ownbench.sandbox.folders import locked
from ownbench.suites import Project, suite_files
from ownbench.suites.documents import DOCUMENT_FORMATS, read_documents
from ownbench.suites.loading import tasks_so_far, tasks_under
from ownbench.tabular import format_of
from ownbench.validation import Section, convert
from ownbench.writing import drafting

_EDITS = {
    **dict.fromkeys((".yaml", ".yml"), (in_yaml.with_task, in_yaml.with_answer)),
    ".json": (in_json.with_task, in_json.with_answer),
    **dict.fromkeys((".jsonl", ".ndjson"), (in_json.with_line, in_json.with_answer)),
    **dict.fromkeys((".csv", ".tsv"), (in_table.with_task, in_table.with_answer)),
}


@contextlib.contextmanager
def taking_turns(*paths: Path) -> Iterator[None]:
    """No other command edits tasks in these paths' folders meanwhile."""
    with contextlib.ExitStack() as held:
        for folder in sorted({_nearest_folder(path.resolve()) for path in paths}):
            held.enter_context(locked(folder, wait=True))
        yield


class TaskFile:
    def __init__(self, project: Project, path: Path, suite: Path, reading: Reading) -> None:
        self.name = project.name_of(path)
        self._project, self._path, self._reading = project, path, reading
        self._stored = self._read()
        self._header = header_naming(project, path, suite)
        self.tasks = self._load(path) if self._stored.strip() else ()
        written = self._header[1].get("columns") if self._header else None
        self._columns = convert(dict[str, str], written or {}, "columns", "") | (reading.columns or {})
        self._source = Source.of(self.name, self._stored)

    def add(self, fields: Mapping[str, Any]) -> Sequence[Task]:
        """The tasks that it would then hold. Nothing is changed before `save`."""
        return self._try(_EDITS[format_of(self._path)][0], fields)

    def answer(self, task: Task, answer: Any) -> Sequence[Task]:
        nth = [each.id for each in self.tasks if each.place == task.place].index(task.id)
        return self._try(_EDITS[format_of(self._path)][1], int(task.place.rpartition(":")[2]), nth, answer)

    def save(self) -> None:
        with drafting(self._path) as draft:
            exists = self._path.exists()
            draft.touch(0o600 if exists else 0o666)
            with draft.open("wb") as out:
                out.write(self._source.encoded())
                out.flush()
                os.fsync(out.fileno())
            if exists:
                status = self._path.stat()
                with contextlib.suppress(PermissionError):
                    os.chown(draft, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
                shutil.copymode(self._path, draft)
            if self._read() != self._stored:
                raise InputError("another program changed it meanwhile. Try again.", self.name)

    def _read(self) -> bytes:
        ending, mend = format_of(self._path), "or name a YAML, JSON, JSONL, CSV or TSV file."
        if ending == ".xlsx":
            raise InputError(
                f"editing a workbook could lose its formulas and styles. Do it by hand, {mend}", self.name
            )
        if ending not in _EDITS:
            raise InputError(f"is not a kind of task file. Check its ending, {mend}", self.name)
        try:
            data = self._path.read_bytes() if self._path.exists() else b""
        except OSError as error:
            raise InputError(
                f"cannot be read ({error.strerror}). Check its permissions.", self.name
            ) from None
        if self._path.suffix.lower() == ".gz" or data.startswith(b"\x1f\x8b"):
            raise InputError(
                f"a gzip file cannot be edited in place. Unpack it with gunzip, {mend}", self.name
            )
        if self._path.exists() and not os.access(self._path, os.W_OK):
            raise InputError("is read-only. Make it writable, or name another file.", self.name)
        return data

    def _try(self, edit: Callable[..., Source], *arguments: Any) -> Sequence[Task]:
        self._source = edit(self._source, *arguments, self._columns)
        # Beside the file, where its paths mean the same, and under a name that no suite reads.
        draft = _nearest_folder(self._path.absolute()) / f".ownbench-{new_id()}{format_of(self._path)}"
        shown = self._project.name_of(draft)
        try:
            draft.touch(0o600)
            draft.write_bytes(self._source.encoded())
            return [replace(task, place=task.place.replace(shown, self.name)) for task in self._load(draft)]
        except InputError as error:
            problem = error.problem.replace(shown, self.name)
            raise InputError(
                f"{problem} Nothing was changed.", error.place.replace(shown, self.name)
            ) from None
        except OSError as error:
            raise InputError(
                f"cannot be written ({error.strerror}). Choose another path.", self.name
            ) from None
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()

    def _load(self, path: Path) -> Sequence[Task]:
        if self._header:
            return tasks_under(self._project, self._header[1], self._header[0].parent, path, self._reading)
        return tasks_so_far(self._project, path, self._reading)


def header_naming(project: Project, table: Path, suite: Path) -> tuple[Path, Section] | None:
    """The suite file that names `table` under "from", and so says how to read it."""
    if not table.exists():
        return None
    near = [*(suite_files(suite) if suite.exists() else ()), *sorted(table.parent.glob("[!._~]*"))]
    for file in (file for file in dict.fromkeys(near) if format_of(file) in DOCUMENT_FORMATS):
        with contextlib.suppress(InputError):  # a neighbour need not be a suite file
            for header in read_documents(file, file.name):
                named = header.get("from") if isinstance(header, Section) else None
                tables = convert(tuple[str, ...], named or (), "from", "")
                if any(project.locate(each, file.parent, "") == table.resolve() for each in tables):
                    return file, header
    return None


def _nearest_folder(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.is_dir())
