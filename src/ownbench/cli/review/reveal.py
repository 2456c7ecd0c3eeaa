import sys

import click

from ownbench.cli.review.shared import round_argument
from ownbench.cli.shared import page_options, print_document


@click.command()
@round_argument
@click.option("--yes", is_flag=True, help="Do not ask, even if forms are unfinished.")
@page_options
def reveal(round: str | None, yes: bool, form: str) -> None:
    """Unblind a round, and add its scores to the leaderboard.

    ROUND is the start of an id, and the last round unless given. This cannot be undone, and scores given or
    changed afterwards are marked. Running it again prints the results as they now stand.
    """
    from ownbench.api import reviewing
    from ownbench.text import counted

    status = reviewing.round_status(round)
    if status.unfinished and not status.revealed and not yes and sys.stdin.isatty():
        question = f"Still unfinished: {counted(status.unfinished, 'form')}. Reveal for good?"
        click.confirm(question, abort=True, err=True)
    print_document(reviewing.reveal_round(status.round), form)
