from typing import Any

import click

import ownbench
from ownbench.cli.review.shared import round_argument
from ownbench.cli.shared import Exit, budget_option, judge_option, page_options, print_document


@click.command()
@round_argument
@judge_option
@budget_option
@page_options
def judge(round: str | None, form: str, **options: Any) -> None:
    """Have a judge model fill in the rubric, from the same blind view.

    Its marks are kept apart from people's. The exit status is 3 if any is missing, and running again pays
    only for those. ROUND is the last round unless given.
    """

    judged = ownbench.judge_round(round, **options)
    print_document(judged, form)
    if judged.missing:
        raise click.exceptions.Exit(Exit.INCOMPLETE)
