import click

import ownbench
from ownbench.cli.shared import json_option


@click.command()
@click.argument("wanted", metavar="[ID]", required=False)
@json_option
def show(wanted: str | None, as_json: bool) -> None:
    """Show a run's manifest, a trial's transcript or a task's results.

    The start of a run's or a trial's id is enough, and "last" is the last run. With no ID, list the runs.
    """
    from ownbench.terminal.details import as_document, print_detail, print_runs
    from ownbench.terminal.screen import print_json

    if wanted is None and as_json:
        print_json({"runs": ownbench.runs()})
    elif wanted is None:
        print_runs(ownbench.runs())
    elif as_json:
        print_json(as_document(ownbench.show(wanted)))
    else:
        print_detail(ownbench.show(wanted))
