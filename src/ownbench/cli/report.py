import click

from ownbench.cli.shared import json_option, run_option, suite_argument


@click.command()
@suite_argument
@click.option(
    "--by",
    default="category",
    metavar="FIELD",
    help="Break scores down by category, tag, difficulty or a column.",
)
@click.option(
    "--interval", type=click.Choice(["beta", "bootstrap"]), default="beta", help="The method for intervals."
)
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@run_option
@json_option
def report(suite: str | None, run: str | None, by: str, interval: str, markdown: bool, as_json: bool) -> None:
    """Print the leaderboard from stored results.

    It has every configuration that has run on SUITE, which is the one last run unless named.
    """
    from ownbench import api
    from ownbench.terminal.reports import print_report
    from ownbench.terminal.screen import print_json

    if markdown and as_json:
        raise click.UsageError("Choose one of --markdown and --json.")
    result = api.report(suite, run=run, by=by, interval=interval)
    if markdown:
        click.echo(result.to_markdown(), nl=False)
    else:
        (print_json if as_json else print_report)(result)
