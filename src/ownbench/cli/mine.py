from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, budget_option, json_option, repeats_option, sandbox_option


@click.command()
@click.argument("repo", default=".")
@click.option(
    "--out", type=click.Path(file_okay=False), help="The folder for task files.  [default: evals/tasks]"
)
@click.option(
    "--since", default="12 months", show_default=True, metavar="DATE", help="As in 2024-06-30 or '3 years'."
)
@click.option("--limit", type=int, metavar="N", help="Stop at N proven tasks.")
@click.option("--setup", multiple=True, metavar="CMD", help="A setup command, in place of those worked out.")
@click.option("--test", metavar="CMD", help="The test command, in place of the one worked out.")
@click.option("--writer", metavar="NAME", help="A configuration or PROVIDER/MODEL that rewrites each prompt.")
@repeats_option
@budget_option
@sandbox_option
@json_option
def mine(as_json: bool, setup: tuple[str, ...], **arguments: Any) -> None:
    """Make proven golden tasks from a repository's history.

    REPO is a path or a URL. It needs no key, resumes, and never writes over a file.
    """
    from ownbench.terminal.curation import print_mining
    from ownbench.terminal.screen import print_json

    mining = ownbench.mine(setup=setup or None, **arguments)
    if as_json:
        print_json(mining)
    else:
        print_mining(mining, arguments["out"])
    if not mining.tasks:
        raise click.exceptions.Exit(Exit.FAILED)
