from pathlib import Path
from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, column_option, page_options, print_document


@click.command()
@click.argument("logs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--suite", type=click.Path(), help="The tasks to compare.  [default: evals/tasks]")
@column_option(help="Name the log's query or date column, as in query=Body. Other fields are the suite's.")
@click.option("--since", metavar="DATE", help="Only queries from this day on, as in 2024-06-30 or '4 weeks'.")
@click.option("--until", metavar="DATE", help="Only queries up to this day.")
@click.option("--examples", type=int, default=10, show_default=True, metavar="N", help="How many to propose.")
@click.option("--out", type=click.Path(dir_okay=False), help="Write them to a new YAML file, as a draft.")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Decides the samples.")
@click.option("--fail-on-drift", is_flag=True, help="Exit 1 if they differ, and 3 if it cannot tell.")
@page_options
def drift(form: str, fail_on_drift: bool, **arguments: Any) -> None:
    """Compare the suite with real queries, and propose tasks for what it misses.

    LOGS are text files with a query to a line, tables, JSON, chat requests, or folders of them, gzipped or
    not. It compares wording, not meaning, and needs no key or network.
    """

    found = ownbench.drift(**arguments)
    print_document(found, form)
    if fail_on_drift and found.drifted is not False:
        raise click.exceptions.Exit(Exit.FAILED if found.drifted else Exit.INCOMPLETE)
