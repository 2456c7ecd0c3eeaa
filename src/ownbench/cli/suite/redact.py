from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, json_option


@click.command()
@click.argument("images", nargs=-1, type=click.Path())
@click.option(
    "--regions",
    required=True,
    type=click.Path(),
    help="YAML or a table of file, page, x, y, width and height, in pixels or shares.",
)
@click.option("--out", required=True, type=click.Path(), help="The folder for the copies.")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Decides the decoys.")
@click.option(
    "--format", type=click.Choice(["png", "jpg"]), default="png", show_default=True, help="For every copy."
)
@click.option(
    "--record",
    type=click.Path(dir_okay=False),
    help="Where to note which boxes are decoys.  [default: .OUT.redactions.json, beside --out]",
)
@json_option
def redact(as_json: bool, **arguments: Any) -> None:
    """Cover regions in copies of scans, with decoys on the sheets that need none.

    IMAGES are image files, PDFs, folders of them, or suites, whose tasks' files are meant. Originals are
    never altered. The exit status is 3 if a sheet has no room for a decoy.
    """
    from ownbench.terminal.redaction import print_redaction
    from ownbench.terminal.screen import print_json

    redaction = ownbench.redact(**arguments)
    (print_json if as_json else print_redaction)(redaction)
    if not redaction.complete:
        raise click.exceptions.Exit(Exit.INCOMPLETE)
