"""The `review` commands, one to a file."""

import click

from ownbench.cli.review.new import new
from ownbench.cli.review.status import status


@click.group(commands=[new, status])
def review() -> None:
    """Have people score trials by a rubric, without knowing whose they are."""
