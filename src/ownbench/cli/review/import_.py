import click

from ownbench.cli.shared import page_options, print_document


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--round", metavar="ID", help="[default: the last]")
@page_options
def import_(files: tuple[str, ...], round: str | None, form: str) -> None:
    """Take in scores that were made offline.

    A FILE is what a packet downloaded, or a table with the columns item, reviewer and each criterion.
    """
    from ownbench.api import packets

    print_document(packets.import_scores(*files, round=round), form)
