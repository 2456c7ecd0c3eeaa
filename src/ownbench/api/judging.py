"""A judge model's marks in a round, and how far raters agree."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ownbench.api.blocking import wait_for
from ownbench.errors import InputError
from ownbench.places import PathLike
from ownbench.records import Amount
from ownbench.review import judging, rounds
from ownbench.review.judging import Judging
from ownbench.review.labels import read_labels
from ownbench.review.round_agreement import RoundAgreement
from ownbench.review.round_agreement import round_agreement as agreement_in
from ownbench.review.table_agreement import TableAgreement, table_agreement
from ownbench.stats.agreement import Scale
from ownbench.store import open_store
from ownbench.suites import Configs, Project
from ownbench.terminal.progress import ProgressBar, Silent
from ownbench.validation import convert


def judge_round(
    round: str | None = None,
    *,
    judge: str | Mapping[str, Any] | None = None,
    budget: float | None = None,
    progress: bool = True,
) -> Judging:
    """Have a model fill in the rubric for a round, or for the last. Only missing marks are paid for."""
    project = Project.find()
    limit = None if budget is None else convert(Amount, budget, "budget", "")
    watcher = ProgressBar() if progress else Silent()
    with open_store(project.store) as store:
        found = rounds.find_round(store, round)
    configs = Configs(project)
    if (config := configs.judge(judge)) is None:
        raise InputError('there is no judge. Name one with --judge, or as "judge" in ownbench.yaml.')
    for warning in configs.warnings:
        watcher.warn(warning)

    async def work() -> Judging:
        with contextlib.closing(watcher), open_store(project.store) as store:
            return await judging.judge_round(store, found, config, limit, watcher.progress)

    return wait_for(work())


def round_agreement(round: str | None = None) -> RoundAgreement:
    """Between a round's people, and between them and each judge model. It never unblinds."""
    with open_store(Project.find().store) as store:
        return agreement_in(store, rounds.find_round(store, round))


def label_agreement(
    file: PathLike,
    *,
    humans: str | Sequence[str] = (),
    judges: str | Sequence[str] = (),
    scale: Scale | None = None,
    same: Mapping[str, str] | None = None,
) -> TableAgreement:
    """The same for a table with a row for each item and a column for each rater.

    What is not given is guessed, and the notes say how. `same` maps a spelling to the label that it means.
    """
    labels = read_labels(
        Path(file),
        convert(tuple[str, ...], humans, "humans", ""),
        convert(tuple[str, ...], judges, "judges", ""),
        None if scale is None else convert(Scale, scale, "scale", ""),
        convert(dict[str, str], same or {}, "same", ""),
    )
    return table_agreement(str(file), labels)
