from pathlib import Path

import click

_NEXT = (
    ("ownbench run -c reference -c nothing", "a perfect score and a blank one"),
    ("ownbench run -m anthropic/claude-sonnet-4-6 --dry-run", "what a model would cost"),
    ("ownbench run -m anthropic/claude-sonnet-4-6 --smoke", "five tasks; needs ANTHROPIC_API_KEY"),
    ("ownbench doctor", "what else works on this machine"),
)


@click.command()
def init() -> None:
    """Write a starter evals/ folder here: configurations and a suite of 30 tasks.

    No file is overwritten, and a suite that already has tasks gets none added.
    """
    from ownbench.suites.starter import write_starter

    here = Path.cwd()
    root = here.parent if here.name == "evals" else here
    written = write_starter(root)
    for file in written:
        click.echo(f"Wrote {file.relative_to(root)}")
    if not written:
        click.echo("This project already has its settings and tasks, so nothing was written.")
    click.echo("\nNext:")
    width = max(len(command) for command, _ in _NEXT)
    for command, purpose in _NEXT:
        click.echo(f"  {command:<{width}}  # {purpose}")
    click.echo("\nThen put your own tasks in evals/tasks/, and the models to compare in ownbench.yaml.")
