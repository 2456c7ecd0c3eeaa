import click

import ownbench
from ownbench.cli.shared import by_option, include_option, page_options, print_document, suite_argument


@click.command()
@click.argument("a")
@click.argument("b")
@suite_argument
@by_option
@include_option
@page_options
def compare(a: str, b: str, suite: str | None, by: str, include: tuple[str, ...], form: str) -> None:
    """Say whether two configurations differ by more than noise.

    A and B are names. NAME@RUN is one as it was in an earlier run, and NAME@previous as it was before its
    last change. SUITE is the one last run unless named.
    """

    print_document(ownbench.compare(a, b, suite, by=by, include=include), form)
