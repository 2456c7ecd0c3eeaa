from typing import Any

import click

import ownbench
from ownbench.cli.shared import filter_option, page_options, print_document, reading_options


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--reason", metavar="TEXT", help="Why. It is kept in the record, and --undo needs none.")
@click.option("--suite", type=click.Path(), help="[default: the one last run, or else evals/tasks]")
@filter_option
@click.option("--undo", is_flag=True, help="Put retired tasks back.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@reading_options
@page_options
def retire(form: str, **arguments: Any) -> None:
    """Take tasks out of the headline score.

    Name them by ID or with --filter. Runs stop paying for them, and their old results stay readable. No
    task file is edited: the date and the reason go in ownbench-rotation.yaml, which belongs in git.
    """

    print_document(ownbench.retire(**arguments), form)
