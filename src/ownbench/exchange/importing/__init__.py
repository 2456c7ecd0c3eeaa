"""Results from elsewhere. `protocol` says what a reader is, and `readers` lists them."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ownbench.errors import InputError
from ownbench.exchange.importing.batch import Batch
from ownbench.exchange.importing.importer import Importer
from ownbench.exchange.importing.protocol import Hints
from ownbench.exchange.importing.readers import READERS, readable
from ownbench.exchange.importing.summary import Import
from ownbench.store import open_store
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
    with tempfile.TemporaryFile() as spool:
        batches: list[Batch] = []
        for given in paths:
            for path, kind in readable(given, project.name_of(given), form):
                name = project.name_of(path)
                logs = READERS[kind].read(path, Hints(name, columns))
                found = [batch for log in logs if len((batch := Batch(log, name, config, spool)).rows)]
                if not found:
                    raise InputError("holds no trials. Check that it is the right file, and whole.", name)
                batches += found
        with open_store(project.store, create=True) as store, store.transaction():
            importer = Importer(store, suite)
            for batch in batches:
                importer.add(batch, is_last=batch is batches[-1])
            return importer.summary()
