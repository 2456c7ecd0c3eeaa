import click

import ownbench
from ownbench.cli.shared import json_option


@click.command()
@click.argument("line_id", metavar="[ID]", required=False)
@json_option
def remove(line_id: str | None, as_json: bool) -> None:
    """Take back a line: the one written last, unless its id is given."""
    from ownbench.terminal.screen import Screen, print_json

    line = ownbench.remove_vibe(line_id)
    if as_json:
        print_json(line)
    else:
        Screen().line(f"Took back {line.in_words()}")
