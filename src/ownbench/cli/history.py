import click

import ownbench
from ownbench.cli.shared import page_options, print_document, suite_argument


@click.command()
@suite_argument
@click.option("-c", "--config", "configs", multiple=True, metavar="NAME", help="Only this configuration.")
@page_options
def history(suite: str | None, configs: tuple[str, ...], form: str) -> None:
    """Show each configuration's score over time, and which changes are more than noise.

    There is a line for each run that brought new trials or grades. SUITE is the one last run unless named.
    """

    print_document(ownbench.history(suite, configs), form)
