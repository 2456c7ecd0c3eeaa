import click

from ownbench.cli.review.shared import round_argument
from ownbench.cli.shared import page_options, print_document


@click.command()
@round_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False), metavar="FILE", help="An HTML file.")
@click.option("--reviewer", metavar="NAME", help="[default: all, and each picks their name]")
@page_options
def export(round: str | None, out: str, reviewer: str | None, form: str) -> None:
    """Write a packet: one HTML file in which a round is scored offline.

    ROUND is the start of an id, and the last round unless given.
    """
    from ownbench.api import packets

    print_document(packets.export_packet(round, out=out, reviewer=reviewer), form)
