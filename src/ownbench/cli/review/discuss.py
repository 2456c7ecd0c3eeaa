import click

from ownbench.cli.review.shared import round_argument
from ownbench.cli.shared import page_options, print_document


@click.command()
@round_argument
@click.option(
    "--gap", type=float, metavar="SHARE", help="Of the rubric's points, as in 0.2.  [default: the round's]"
)
@page_options
def discuss(round: str | None, gap: float | None, form: str) -> None:
    """Print the items that reviewers disagree on, still blind.

    ROUND is the start of an id, and the last round unless given.
    """
    from ownbench.api import reviewing

    print_document(reviewing.discuss_round(round, gap=gap), form)
