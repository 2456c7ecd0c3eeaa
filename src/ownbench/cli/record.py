from typing import Any

import click

import ownbench
from ownbench.cli.shared import Exit, json_option, judge_option, sandbox_option


def _share(_: click.Context, __: click.Parameter, given: str | None) -> float | None:
    try:
        return None if given is None else float(given.removesuffix("%")) / (100 if "%" in given else 1)
    except ValueError:
        raise click.BadParameter("write it as 5% or as 0.05.") from None


@click.command()
@click.argument("task")
@click.option("-c", "--config", required=True, metavar="NAME", help="What you used. Any name will do.")
@click.option("--diff", required=True, metavar="FILE", help="Your change against the task's base commit.")
@click.option("--suite", type=click.Path(), help="The suite that has the task.  [default: evals/tasks]")
@click.option("--message", default="", metavar="TEXT", help="The agent's final message.")
@click.option("--minutes", type=float, metavar="N", help="How long it took.")
@click.option("--interventions", type=int, metavar="N", help="How often you had to step in.")
@click.option("--cost", "cost_usd", type=float, metavar="USD", help="What it cost.")
@click.option(
    "--quota", callback=_share, metavar="SHARE", help="The share of a subscription's quota, as in 5%."
)
@click.option(
    "--hard-fail", metavar="REASON", help="A breach that you saw, such as a false claim. It scores 0."
)
@click.option("--notes", metavar="TEXT", help="Anything else worth keeping.")
@judge_option
@sandbox_option
@json_option
def record(as_json: bool, **arguments: Any) -> None:
    """Grade and log an attempt that you ran by hand.

    To make the diff, new files included: git add -A && git diff --cached --binary BASE_COMMIT
    """
    from ownbench.terminal.details import as_document, print_grades
    from ownbench.terminal.screen import print_json

    detail = ownbench.record(**arguments)
    if as_json:
        print_json(as_document(detail))
    else:
        print_grades(detail)
    if detail.grades[-1].verdict.score is None:
        raise click.exceptions.Exit(Exit.INCOMPLETE)
