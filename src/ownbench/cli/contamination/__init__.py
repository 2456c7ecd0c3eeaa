"""The `contamination` commands, one to a file."""

import click

from ownbench.cli.contamination.probe import probe
from ownbench.cli.contamination.scan import scan


@click.group(commands=[scan, probe])
def contamination() -> None:
    """Look for signs that a suite has leaked."""
