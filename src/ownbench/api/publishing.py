"""The report as a page, and its charts as files."""

import os
from pathlib import Path
from typing import Any

from ownbench import analysis
from ownbench.analysis import discretion, overviews
from ownbench.analysis.overview import Overview
from ownbench.api.reading import SuiteName, refuse_own_files, report_of, stored_results
from ownbench.api.report_options import ReportOptions
from ownbench.errors import InputError
from ownbench.exchange.writing import drafting, replacing
from ownbench.store import open_store
from ownbench.suites import Configs, Project
from ownbench.suites.project import expanded

File = str | os.PathLike[str] | None


def overview(
    suite: SuiteName = None, *, run: str | None = None, to_send: bool = False, **options: Any
) -> Overview:
    """What report.html draws. `options` are those of `report`.

    Only with `to_send` is it free of prompts, the text of errors, paths and private settings.
    """
    view = ReportOptions(**options).checked()
    project = Project.find()
    with open_store(project.store) as store:
        results = stored_results(project, store, suite, run)
        if to_send:
            results = discretion.without_errors(results)
        if view.filters.tags:
            results = analysis.retagged(results, Configs(project).declared_tags())
        is_timed = any(task.human_minutes for task in results.suite.tasks)
        report = report_of(project, results, view._replace(horizon=view.horizon or is_timed))
        runs = analysis.runs_of(store, results.suite.info.name)
        whole = overviews.overview(results, report, overviews.history_behind(store, runs, report))
    return discretion.fit_to_send(whole, results, runs, project.root) if to_send else whole


def publish(suite: SuiteName = None, *, html: File = None, charts: File = None, **options: Any) -> list[Path]:
    """Write the report as one page that needs no network, its charts as SVG and PNG, or both.

    `html` is a file and `charts` a folder. `options` are those of `report`. It gives the files written.
    """
    from ownbench.pages import drawing, render
    from ownbench.pages.charts import charts_of

    page, folder = _place(html, "--html"), _place(charts, "--charts")
    if page is None and folder is None:
        raise InputError("there is nothing to write. Give html, charts or both.")
    if page:
        _refuse_to_replace(page)
    if folder and folder.exists() and not folder.is_dir():
        raise InputError("this is a file. Name a folder.", str(folder))
    found = overview(suite, to_send=True, **options)
    pictures = {
        folder / f"{chart.name}.{kind}": content
        for chart in (charts_of(found).values() if folder else ())
        for kind, content in drawing.as_files(chart).items()
        if folder
    }
    for path in pictures:
        refuse_own_files(path)
    if page:
        text = render("report.html", overview=found)
        with replacing(page) as out:
            out.write(text)
    for path, content in pictures.items():
        with drafting(path) as draft:
            draft.write_bytes(content)
    return [*([page] if page else []), *pictures]


def _place(given: File, flag: str) -> Path | None:
    if given is not None and not os.fspath(given):
        raise InputError("the name is empty. Is its variable set?", flag)
    return None if given is None else expanded(os.fspath(given))


def _refuse_to_replace(page: Path) -> None:
    """`report --html questions.csv` is an easy slip, and only a page of ours can be made again."""
    refuse_own_files(page)
    if os.path.isdir(page):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError("this is a folder. Name a file, such as report.html.", str(page))
    try:
        with page.open("rb") if page.is_file() else open(os.devnull, "rb") as file:  # noqa: PTH123
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}). Choose another path.", str(page)) from None
    if start and " · ownbench</title>".encode() not in start:
        raise InputError("this file is not an earlier report. Remove it, or write to another.", str(page))
