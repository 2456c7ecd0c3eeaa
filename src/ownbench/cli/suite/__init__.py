"""The `suite` commands, one to a file."""

import click

from ownbench.cli.suite.redact import redact


@click.group(commands=[redact])
def suite() -> None:
    """Keep a suite worth running."""
