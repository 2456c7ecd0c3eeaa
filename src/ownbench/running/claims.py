"""A run holds a claim on each of its configurations, which keeps a second out and shows that it is alive."""

import contextlib
from collections.abc import Iterator, Sequence

from ownbench.errors import InputError
from ownbench.records import Config, Run, digest
from ownbench.store import Store


@contextlib.contextmanager
def alone(store: Store, suite: str, configs: Sequence[Config]) -> Iterator[None]:
    """Two runs of one configuration on one suite would each pay for the same trials."""
    with contextlib.ExitStack() as claims:
        for fingerprint, config in {config.fingerprint(): config for config in configs}.items():
            if not claims.enter_context(store.claim(_name(suite, fingerprint))):
                raise InputError(
                    f"{config.name} is already running on this suite. Wait for that run, or end it."
                )
        yield


def runs_going(store: Store) -> list[Run]:
    """A run with no ending was killed, unless its claim is held and no later run can be the holder."""
    going: list[Run] = []
    later: set[tuple[str, str]] = set()
    for run in reversed(store.runs.graded()):
        claims = {(run.suite.name, entrant.fingerprint) for entrant in run.entrants if run.attempts}
        if claims and not run.ending and later.isdisjoint(claims) and store.is_claimed(_name(*min(claims))):
            going.insert(0, run)
        later |= claims
    return going


def _name(suite: str, fingerprint: str) -> str:
    return digest((suite, fingerprint))
