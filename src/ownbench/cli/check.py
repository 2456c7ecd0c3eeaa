from typing import Any

import click

import ownbench
from ownbench.cli.shared import (
    Exit,
    filter_option,
    json_option,
    reading_options,
    repeats_option,
    sandbox_option,
    suite_argument,
)


@click.command()
@suite_argument
@filter_option
@repeats_option
@reading_options
@sandbox_option
@json_option
def check(as_json: bool, **arguments: Any) -> None:
    """Prove a suite sound before spending money on it.

    The known solution must pass and doing nothing must fail, every time. A prompt must hold no fix, and
    every new name that its tests need. The exit status is 1 if a task has a problem.
    """
    from ownbench.terminal.curation import print_check
    from ownbench.terminal.screen import print_json

    found = ownbench.check(**arguments)
    (print_json if as_json else print_check)(found)
    if not found.ok:
        raise click.exceptions.Exit(Exit.FAILED)
