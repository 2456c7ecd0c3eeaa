import contextlib

import click

from ownbench.cli.shared import suite_argument


@click.command()
@suite_argument
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 is any that is free.  [default: 8765]")
def serve(suite: str | None, host: str | None, port: int | None) -> None:
    """Open results, blind review, the arena and play in a browser."""
    import asyncio

    from ownbench.review.passes import USUAL_HOST, USUAL_PORT, Visitor
    from ownbench.web.server import listening

    async def until_ended() -> None:
        async with listening(suite, host or USUAL_HOST, USUAL_PORT if port is None else port) as address:
            click.echo(f"Your own link, which opens everything: {address.link(Visitor('owner'))}")
            await asyncio.Event().wait()

    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(until_ended())
