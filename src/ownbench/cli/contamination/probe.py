from typing import Any

import click

import ownbench
from ownbench.cli.shared import (
    Exit,
    grading_options,
    model_option,
    page_options,
    print_document,
    suite_argument,
)


@click.command()
@suite_argument
@click.option("-c", "--config", "configs", multiple=True, metavar="NAME", help="The configuration to probe.")
@model_option
@click.option("--cutoff", metavar="DATE", help="The end of its training data, as 2025-03 or 2025-03-31.")
@click.option(
    "--canary", "canaries", multiple=True, metavar="TEXT", help="A published line that holds a GUID."
)
@click.option(
    "--only", multiple=True, metavar="PROBE", help="released, cutoff, rewording, canary or completion."
)
@click.option("--writer", metavar="NAME", help="A model to reword the tasks that have no rewordings.")
@click.option("--limit", type=int, metavar="N", help="At most N tasks in each group of each probe.")
@click.option("--dry-run", is_flag=True, help="Count the requests and estimate the cost, and send nothing.")
@grading_options
@page_options
def probe(
    suite: str | None,
    configs: tuple[str, ...],
    models: tuple[str, ...],
    dry_run: bool,
    form: str,
    **options: Any,
) -> None:
    """Ask a model for signs that it was trained on a suite.

    The tasks go to the provider, as in a run. The exit status is 1 if there is a sign, and 3 if results are
    missing or no probe could run. No result shows that a suite has not leaked.
    """
    from ownbench.terminal.reports import print_estimate
    from ownbench.terminal.screen import print_json

    named = configs + models
    if len(named) > 1:
        raise click.UsageError("Probe one configuration at a time.")
    if dry_run:
        estimate = ownbench.estimate_probe(suite, *named, **options)
        (print_json if form == "json" else print_estimate)(estimate)
        return
    found = ownbench.probe(suite, *named, **options)
    print_document(found, form)
    if found.signs or not found.complete:
        raise click.exceptions.Exit(Exit.FAILED if found.signs else Exit.INCOMPLETE)
