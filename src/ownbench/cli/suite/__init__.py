"""The `suite` commands, one to a file."""

import click

from ownbench.cli.suite.add import add
from ownbench.cli.suite.answer import answer
from ownbench.cli.suite.audit import audit
from ownbench.cli.suite.drift import drift
from ownbench.cli.suite.redact import redact
from ownbench.cli.suite.release import release
from ownbench.cli.suite.retire import retire


@click.group(commands=[audit, add, answer, drift, redact, release, retire])
def suite() -> None:
    """Keep a suite worth running."""
