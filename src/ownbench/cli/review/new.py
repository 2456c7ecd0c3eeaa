from typing import Any

import click

from ownbench.cli.review.shared import link_options
from ownbench.cli.shared import filter_option, page_options, print_document, suite_argument


@click.command()
@suite_argument
@click.option("--reviewer", "reviewers", multiple=True, metavar="NAME", help="Give it once for each person.")
@click.option("--reviewers", "seats", type=int, metavar="N", help="How many.  [default: those named, or 2]")
@click.option(
    "--sample",
    type=int,
    default=20,
    show_default=True,
    metavar="N",
    help="Tasks. Each brings one trial of every configuration.",
)
@click.option(
    "-c", "--config", "configs", multiple=True, metavar="NAME", help="[default: all but the baselines]"
)
@filter_option
@click.option("--seed", type=int, metavar="N", help="Decides the sample, and never the blind ids.")
@click.option(
    "--rubric", type=click.Path(), metavar="FILE", help="In place of the tasks' own and the default."
)
@click.option(
    "--gap",
    type=float,
    default=0.3,
    show_default=True,
    metavar="SHARE",
    help="Totals this share of the points apart are queued for discussion.",
)
@click.option("--out", type=click.Path(dir_okay=False), metavar="FILE", help="Also write the offline packet.")
@link_options
@page_options
def new(suite: str | None, out: str | None, form: str, **options: Any) -> None:
    """Start a blind round, and print each reviewer's link.

    SUITE is the one last run unless named. Every configuration gets the same tasks, whatever their grades.
    """
    from ownbench.api import packets, reviewing

    made = reviewing.new_round(suite, **options)
    print_document(made if out is None else packets.with_packet(made, out), form)
