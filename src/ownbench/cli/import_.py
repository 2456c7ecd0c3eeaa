from typing import Any

import click

from ownbench.cli.shared import page_options, pairs, print_document


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--suite", metavar="NAME", help="The suite to gather the results in.")
@click.option("-c", "--config", metavar="NAME", help="The configuration's name, for a file that holds one.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=pairs,
    help="Map a column, as in score=reward.",
)
@click.option("--format", metavar="NAME", help="What the files are, where that cannot be told from them.")
@page_options
def import_(paths: tuple[str, ...], form: str, **arguments: Any) -> None:
    """Add results from a table, a log, another tool or a teammate's store.

    A table has the columns config, task and score. Importing twice adds nothing, and a bad file imports
    nothing.
    """
    from ownbench import api

    print_document(api.import_results(paths, **arguments), form)
