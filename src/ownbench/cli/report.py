import click

from ownbench.cli.shared import by_option, page_options, print_document, run_option, suite_argument


@click.command()
@suite_argument
@by_option
@click.option(
    "--interval", type=click.Choice(["beta", "bootstrap"]), default="beta", help="The method for intervals."
)
@run_option
@page_options
def report(suite: str | None, run: str | None, by: str, interval: str, form: str) -> None:
    """Print the leaderboard from stored results.

    It has every configuration that has run on SUITE, which is the one last run unless named.
    """
    from ownbench import api

    print_document(api.report(suite, run=run, by=by, interval=interval), form)
