"""Comparing a suite with real traffic."""

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from ownbench import analysis
from ownbench.api.last_reading import last_run, reading_after
from ownbench.curation.drift import Drift
from ownbench.curation.drift.requests import USUAL
from ownbench.errors import InputError, suggestion
from ownbench.places import PathLike
from ownbench.records import Natural
from ownbench.store import open_store
from ownbench.suites import Project, load_suite
from ownbench.suites.fields import ALIASES, KEYS
from ownbench.suites.project import expanded, is_there
from ownbench.validation import convert


def drift(
    logs: PathLike | Iterable[Any],
    suite: PathLike | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    examples: int = 10,
    out: PathLike | None = None,
    seed: int = 0,
) -> Drift:
    """Whether the wording of `suite`, by default evals/tasks, differs from that of real queries.

    `logs` is a file or a folder, or else many queries, records or `Path`s. Among many, a string is a query.
    `columns` names the log's "query" and "date", and any other field is the suite's, as in `run`.
    `out` gets the proposed examples as a draft.
    """
    # These load sparse matrices and clustering, which other commands should not wait for.
    from ownbench.curation.drift.comparing import Comparer
    from ownbench.curation.drift.logs import LogReader
    from ownbench.curation.drift.proposals import check_draft_path, destination, write_draft
    from ownbench.curation.drift.sampling import sample_of

    project = Project.find()
    path = expanded(os.fspath(suite)) if suite else project.default_suite
    seed, examples = convert(Natural, seed, "seed", ""), convert(Natural, examples, "examples", "")
    of_log, of_suite = _divided(columns or {})
    reader = LogReader(of_log, *analysis.period(since, until))
    if draft := expanded(os.fspath(out)) if out else None:
        check_draft_path(draft, path)
    with open_store(project.store) as store:
        last = last_run(project, store, path.absolute()) if is_there(path) else None
    loaded = load_suite(project, path, reading_after(last, of_suite))
    if not (tasks := [task for task in loaded.tasks if task.status in ("private", "pending")]):
        raise InputError("every task is released or retired. Add some: ownbench suite add", loaded.info.name)

    def queries() -> Iterator[str]:
        given = [expanded(os.fspath(logs))] if isinstance(logs, str | os.PathLike) else logs
        for are_paths, items in groupby(given, lambda each: isinstance(each, os.PathLike)):
            if are_paths:
                for each in items:
                    yield from reader.read(expanded(os.fspath(each)))
            else:
                yield from reader.queries(items, "logs")

    sample = sample_of(queries(), seed)
    notes = reader.notes()
    if not sample.queries:
        raise InputError(" ".join(["The logs hold no queries.", *notes, "Check the files and the options."]))
    if unused := len(loaded.tasks) - len(tasks):
        notes.append(f"Released and retired tasks cover nothing. The suite has {unused:,}.")
    add_to = destination(None if path.resolve() == project.default_suite else str(path), of_suite)
    found = Comparer(tasks, sample, seed).drift(
        loaded.info.name, examples=examples, add_to=add_to, notes=notes
    )
    if not draft:
        return found
    if not found.proposals:
        return replace(found, notes=[*found.notes, "There is nothing to propose, so no draft was written."])
    write_draft(draft, found.proposals)
    return replace(found, draft=str(draft))


def _divided(columns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the log, and those of the suite."""
    for field in columns.keys() - {*USUAL, *KEYS, *ALIASES}:
        raise InputError(f'there is no field "{field}". {suggestion(field, [*USUAL, *KEYS])}', "--column")
    of_log = {field: name for field, name in columns.items() if field in USUAL}
    return of_log, {field: name for field, name in columns.items() if field not in of_log}
