from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, page_options, print_document, reading_options, suite_argument


@click.command()
@suite_argument
@click.option("--strict", is_flag=True, help="Exit 1 if there is a finding.")
@reading_options
@page_options
def audit(suite: str | None, strict: bool, form: str, **reading: Any) -> None:
    """Find wrong keys, copies, and tasks that are flaky, leaked or too easy.

    It reads the tasks and the stored results, asks no model and changes nothing. SUITE is the one last run
    unless named. To have a judge read agents' trials for cheating, use "ownbench audit".
    """

    found = ownbench.audit_suite(suite, **reading)
    print_document(found, form)
    if strict and found.findings:
        raise click.exceptions.Exit(Exit.FAILED)
