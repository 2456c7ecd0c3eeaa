import click

import ownbench
from ownbench.cli.shared import page_options, print_document, suite_argument


@click.command()
@suite_argument
@page_options
def arena(suite: str | None, form: str) -> None:
    """Rate configurations by the arena's votes.

    People vote in `ownbench serve`. SUITE is the one last run unless named.
    """

    print_document(ownbench.arena(suite), form)
