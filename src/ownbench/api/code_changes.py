"""Whether code that ownbench cannot see into may have changed since a run."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from ownbench.exchange.gate_files import is_gate_file
from ownbench.records import Config, Run, Suite
from ownbench.running.checkouts import changed_since, is_printed_to, repository_of, written_since
from ownbench.store import Store
from ownbench.suites import Project, suite_files

_MOST_NAMED = 3


class CodeChanges:
    def __init__(self, project: Project, store: Store, suite: Suite, outputs: Collection[Path]) -> None:
        self._project, self._store = project, store.folder
        # What these hold is checked by reading them, so a corrected key calls for no new trials.
        tasks = suite_files(project.root / suite.info.name) if suite.info.files else []
        self._seen = {path.resolve() for path in (*outputs, *tasks, *filter(None, [project.file]))}

    def since(self, run: Run, config: Config | None) -> str | None:
        """What has changed, as a clause."""
        top, then = repository_of(self._project.root), run.origin and run.origin.checkout
        started = run.started.timestamp()
        if then and top and (then.changes is not None or not then.dirty):
            if (changed := changed_since(then, top, self._store)) is None:
                return f"its trials were made at commit {then.commit[:10]}, which this repository lacks"
            found = iter(changed)
        else:
            # Nothing here tells source from what the code wrote as it ran, so the run's end is what counts.
            ended = run.ending.finished.timestamp() if run.ending else started
            found = written_since(top or self._project.root, ended, self._store)
        beyond = (
            file
            for path in _brought_in(config)
            if not path.is_relative_to(top or self._project.root)
            for file in written_since(path, started, self._store)
        )
        files = (path for source in (found, beyond) for path in source if self._counts(path))
        if not (names := [self._project.name_of(path) for path in islice(files, _MOST_NAMED + 1)]):
            return None
        listed = ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")
        ignore = " (files that are only output belong in .gitignore)" if then and top else ""
        return f"{listed} changed after run {run.id[:8]}{ignore}"

    def _counts(self, path: Path) -> bool:
        is_output = path.is_file() and (is_printed_to(path) or is_gate_file(path))
        return not is_output and Path(os.path.realpath(path)) not in self._seen


def _brought_in(config: Config | None) -> Iterator[Path]:
    """What a command takes into its box from this machine."""
    if config:
        paths = (*config.mounts, *config.command[:1])
        yield from (Path(os.path.realpath(each)) for each in paths if each.startswith("/"))
