from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, budget_option, json_option, judge_option, suite_argument


@click.command()
@suite_argument
@judge_option
@budget_option
@json_option
def audit(suite: str | None, as_json: bool, **options: Any) -> None:
    """Have the judge read agents' passing trials for cheating.

    A finding flags the trial and names the step, and changes no score. The exit status is 1 if there is one.
    """
    from ownbench.terminal.reports import print_audit
    from ownbench.terminal.screen import print_json

    found = ownbench.audit(suite, **options)
    (print_json if as_json else print_audit)(found)
    if found.flagged or found.missing:
        raise click.exceptions.Exit(Exit.FAILED if found.flagged else Exit.INCOMPLETE)
