"""The host's variables: filled in only as a box starts, and kept out of all that is stored."""

import os
import re
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from ownbench.records.machine import Entry, State

TEMPLATE = re.compile(r"\$\{(?P<name>[^}:]+)(?::-(?P<default>.*))?\}", re.S)
"""A value that asks for one of the host's variables."""


def filled(env: Mapping[str, str]) -> dict[str, str]:
    """Loading leaves a template only where the user has allowed its variable."""
    return {
        name: os.environ.get(asked["name"], asked["default"] or "")
        if (asked := TEMPLATE.fullmatch(value))
        else value
        for name, value in env.items()
    }


def secrets_of(host_variables: Sequence[str]) -> set[str]:
    """A value as short as "1" or "true" is no secret, and blanking it would damage the work."""
    return {value for name in host_variables if len(value := os.environ.get(name, "")) >= 8}


def redacted(text: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[redacted]")
    return text


def without(secrets: Collection[str], states: Sequence[State]) -> tuple[State, ...]:
    def cleaned(entry: Entry) -> Entry:
        text = redacted(entry.content.decode(errors="surrogateescape"), secrets)
        return replace(entry, content=text.encode(errors="surrogateescape"))

    return tuple(replace(state, entries=tuple(map(cleaned, state.entries))) for state in states)
