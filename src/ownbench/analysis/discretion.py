"""Taking out of an overview what must not leave the machine."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from ownbench.analysis.differences import Difference
from ownbench.analysis.overview import Overview, TaskScores
from ownbench.analysis.report import Against, Report
from ownbench.analysis.results import Results
from ownbench.analysis.timelines import History
from ownbench.records import Run
from ownbench.store import Frame
from ownbench.suites.project import is_there
from ownbench.suites.secrets import without_keys
from ownbench.text import excerpt

T = TypeVar("T")

_SEE_THE_TERMINAL = "an error whose text is left out here (ownbench report has it)"
_OPEN_SETTINGS = frozenset(
    {"model", "served_model", "harness", "harness_version", "version", "judge"}
    | {"effort", "temperature", "max_tokens", "tokens_per_point", "timeout"}
)
"""A change in any other is named without its values, so a new setting is private until it is listed."""
_PRIVATE_FACTORS = ("env", "base_url", "extra_body", "command", "mounts")
_URL = re.compile(r"\b([a-z][a-z0-9+.-]{0,20}://)(?:[^\s/]*@)?([^\s/?#,;]*)(?:\S*[^\s.,;:)])?", re.I)
_PATH = re.compile(r"(?:(?<![\w.~…/)\]-])|(?<=\w/))/([^\s/,;:()]+)(?:/[^\s/,;:()]*[^\s/,;:().])+")
_USUAL_ROOTS = ("home", "Users", "Volumes", "private", "mnt", "tmp")


def without_errors(results: Results) -> Results:
    """An error can quote anything: a reply, an answer key, a header or a path."""

    def blanked(frame: Frame) -> Frame:
        return replace(frame, problem=np.where(frame.problem.astype(bool), _SEE_THE_TERMINAL, frame.problem))

    run = results.run
    if run.ending:
        stopped = dict.fromkeys(run.ending.stopped, f"{_SEE_THE_TERMINAL}.")
        run = replace(run, ending=replace(run.ending, stopped=stopped))
    columns = [
        dataclasses.replace(each, counted=blanked(each.counted), failed=blanked(each.failed))
        for each in results.columns
    ]
    return replace(results, run=run, columns=columns)


def fit_to_send(overview: Overview, results: Results, runs: Sequence[Run]) -> Overview:
    """With titles in place of prompts, and with no path, secret or private setting in any name or note."""
    titles = {task.id: task.title for task in results.suite.tasks}
    clean = cache(_Cleaner(runs).clean)

    def mend(value: Any) -> Any:
        if isinstance(value, TaskScores):
            return replace(value, caption=excerpt(titles[value.id] or "", 60))
        # These are paths from end to end, spaces and all.
        if isinstance(value, Report | History):
            return replace(value, suite=_last_part(value.suite))
        if isinstance(value, Against):
            return replace(value, file=Path(value.file).name)
        if isinstance(value, Difference) and value.setting not in _OPEN_SETTINGS:
            return replace(value, a=None, b=None)
        return clean(value) if type(value) is str else value

    return _throughout(overview, mend)


def _last_part(name: str) -> str:
    return f"…/{Path(name).name}" if name.startswith("/") else name


def _throughout(whole: T, mend: Callable[[Any], Any]) -> T:
    value = mend(whole)
    if isinstance(value, msgspec.Struct):
        fields = {name: _throughout(getattr(value, name), mend) for name in value.__struct_fields__}
        value = replace(value, **fields)
    elif isinstance(value, dict):
        value = {mend(key): _throughout(each, mend) for key, each in value.items()}
    elif type(value) in (list, tuple):
        value = type(value)(_throughout(each, mend) for each in value)
    return cast(T, value)


class _Cleaner:
    """One name always becomes the same other, and two never become one."""

    def __init__(self, runs: Sequence[Run]) -> None:
        levels = {
            (factor.name, level): f"#{number}"
            for run in runs
            for factor in (run.sweep.factors if run.sweep else ())
            for number, level in enumerate(factor.levels, 1)
            if factor.name in _PRIVATE_FACTORS
        }
        self._longest_first = sorted(levels.items(), key=lambda each: -len(each[0][1]))
        self._stand_ins: dict[str, str] = {}
        self._uses: Counter[str] = Counter()

    def clean(self, text: str) -> str:
        for (factor, level), number in self._longest_first:
            text = number if text == level else text.replace(f"{factor}={level}", f"{factor}={number}")
        if "/" in text:
            text = _URL.sub(lambda url: self._stand_in(url[0], url[1] + url[2]), text)
            text = _PATH.sub(self._without_folders, text)
        return without_keys(text)

    def _without_folders(self, path: re.Match[str]) -> str:
        """A task may well be called /api/users."""
        if path[1] in _USUAL_ROOTS or is_there(Path("/", path[1])):
            return self._stand_in(path[0], f"…/{path[0].rpartition('/')[2]}")
        return path[0]

    def _stand_in(self, private: str, public: str) -> str:
        if private not in self._stand_ins:
            self._uses[public] += 1
            self._stand_ins[private] = public + (f" ({self._uses[public]})" if self._uses[public] > 1 else "")
        return self._stand_ins[private]
