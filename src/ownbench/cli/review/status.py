import click

from ownbench.cli.review.shared import link_options, round_argument
from ownbench.cli.shared import page_options, print_document


@click.command()
@round_argument
@link_options
@page_options
def status(round: str | None, host: str, port: int, form: str) -> None:
    """Print each reviewer's progress and link, still blind.

    ROUND is the start of an id, and the last round unless given.
    """
    from ownbench.api import reviewing

    print_document(reviewing.round_status(round, host=host, port=port), form)
