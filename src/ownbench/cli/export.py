import sys
from itertools import chain, islice
from pathlib import Path

import click

from ownbench.cli.shared import json_option, run_option, suite_argument


@click.command()
@suite_argument
@click.option(
    "--format", "form", type=click.Choice(["jsonl", "csv"]), help="By default as --out ends, or else jsonl."
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write, in place of stdout."
)
@run_option
@json_option
def export(suite: str | None, run: str | None, form: str | None, out: Path | None, as_json: bool) -> None:
    """Write every trial, with its reply and grade.

    SUITE is the one last run unless named.
    """
    from ownbench import api
    from ownbench.api.reading import refuse_own_files
    from ownbench.exchange import replacing, write_trials

    form = "json" if as_json else form or ("csv" if out and out.suffix.lower() == ".csv" else "jsonl")
    lines = api.trials(suite, run=run)
    lines = chain(list(islice(lines, 1)), lines)  # any error comes before the first byte
    if out is None:
        write_trials(sys.stdout, lines, form)
        return
    refuse_own_files(out)
    with replacing(out) as file:
        write_trials(file, lines, form)
    click.echo(f"Wrote {out}", err=True)
