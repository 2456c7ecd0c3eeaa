import click

from ownbench.cli.shared import page_options, print_document, suite_argument


@click.command()
@suite_argument
@page_options
def arena(suite: str | None, form: str) -> None:
    """Rate configurations by the arena's votes.

    People vote in `ownbench serve`. SUITE is the one last run unless named.
    """
    from ownbench import api

    print_document(api.arena(suite), form)
