"""The `contamination` commands, one to a file."""

import click

from ownbench.cli.contamination.probe import probe


@click.group(commands=[probe])
def contamination() -> None:
    """Look for signs that a suite has leaked."""
