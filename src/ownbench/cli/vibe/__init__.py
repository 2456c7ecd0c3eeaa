"""The `vibe` commands, one to a file."""

import click

from ownbench.cli.vibe.add import add
from ownbench.cli.vibe.list_ import list_
from ownbench.cli.vibe.remove import remove


@click.group(commands=[add, list_, remove])
def vibe() -> None:
    """Keep a log of impressions from daily use."""
