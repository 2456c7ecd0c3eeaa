"""Results from elsewhere. `protocol` says what a reader is, and `readers` lists them."""

import contextlib
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO

from ownbench.errors import InputError
from ownbench.exchange.importing.batch import Batch
from ownbench.exchange.importing.importer import Importer
from ownbench.exchange.importing.protocol import Hints, Log
from ownbench.exchange.importing.readers import READERS, STORE, readable
from ownbench.exchange.importing.summary import Import
from ownbench.store import Snapshot, open_snapshot, open_store
from ownbench.suites import Project

__all__ = ["READERS", "Import", "import_paths"]


def import_paths(
    project: Project,
    paths: Sequence[Path],
    *,
    form: str | None,
    suite: str | None,
    config: str | None,
    columns: Mapping[str, str],
) -> Import:
    """All of them, or nothing. They are read before the store is locked, since a run may be writing to it."""
    with contextlib.ExitStack() as stack:
        spool = stack.enter_context(tempfile.TemporaryFile())
        pending: list[Batch | tuple[Snapshot, str]] = []
        for path, kind in (each for given in paths for each in readable(given, project.name_of(given), form)):
            name = project.name_of(path)
            if kind != STORE:
                pending += _batches(READERS[kind].read(path, Hints(name, columns)), name, config, spool)
            elif suite or config or columns:
                raise InputError(
                    "is a whole store, which is merged as it is. Remove --suite, -c and --column.", name
                )
            else:
                pending.append((stack.enter_context(open_snapshot(path, name)), name))
        with open_store(project.store, create=True) as store, store.transaction():
            importer = Importer(store, suite)
            for each in pending:
                if isinstance(each, Batch):
                    importer.add(each, is_last=each is pending[-1])
                else:
                    importer.merge(*each)
            return importer.summary()


def _batches(logs: Iterable[Log], name: str, config: str | None, spool: IO[bytes]) -> list[Batch]:
    batches = (Batch(log, name, config, spool) for log in logs)
    if found := [batch for batch in batches if len(batch.rows)]:
        return found
    raise InputError("holds no trials. Check that it is the right file, and whole.", name)
