from typing import Any

import click

from ownbench.cli.shared import page_options, print_document
from ownbench.cli.suite.add import column_option, dry_run_option


@click.command()
@click.argument("id")
@click.argument("answer", nargs=-1, required=True)
@click.option("--suite", type=click.Path(), help="[default: the one last run, then evals/tasks]")
@click.option("--replace", is_flag=True, help="Correct an answer that is already there.")
@column_option
@dry_run_option
@page_options
def answer(form: str, **arguments: Any) -> None:
    """Fill in the answer of a question that waits for one.

    With several ANSWERs any one is right, so put quotes around one of several words, and -- before one
    that starts with a minus. `ownbench grade` then grades the stored replies.
    """
    from ownbench import api

    print_document(api.answer_task(**arguments), form)
