"""The `contamination` commands, one to a file."""

import click


@click.group(commands=[])
def contamination() -> None:
    """Look for signs that a suite has leaked."""
