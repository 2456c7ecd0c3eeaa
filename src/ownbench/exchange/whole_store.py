"""The whole store, as one file."""

from pathlib import Path

from ownbench.analysis import runs_of
from ownbench.errors import InputError
from ownbench.exchange.protocol import Source, Written
from ownbench.writing import drafting


def write_store(source: Source, out: Path | None) -> Written:
    if out is None or (out.exists() and not out.is_file()):
        raise InputError("a store is written to a file. Name one, as in --out team.db", "--out")
    runs_of(source.store, None)  # an empty store is refused
    with drafting(out) as draft:
        draft.touch(mode=0o600)
        return Written(source.store.write_snapshot(draft))
