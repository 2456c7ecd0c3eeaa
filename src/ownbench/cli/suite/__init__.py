"""The `suite` commands, one to a file."""

import click

from ownbench.cli.suite.redact import redact
from ownbench.cli.suite.release import release


@click.group(commands=[redact, release])
def suite() -> None:
    """Keep a suite worth running."""
