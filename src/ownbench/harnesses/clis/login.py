"""A subscription login, lent to a box. The user's own file is only ever read."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ownbench.errors import InputError
from ownbench.records import Record

_TOKEN = re.compile(r'token"\s*:\s*"([^"\\]{8,})"', re.IGNORECASE)


class Credentials(Record, frozen=True):
    files: Mapping[str, str] = {}
    """By their paths in the box's home."""
    env: Mapping[str, str] = {}

    @property
    def tokens(self) -> set[str]:
        return {*self.env.values(), *(token for text in self.files.values() for token in tokens_in(text))}


class Login(Record, frozen=True, kw_only=True):
    provider: str
    hosts: tuple[str, ...]
    """Where the model is served, and where a token is refreshed."""
    file: str
    """From the home folder."""
    fields: tuple[str, ...]
    """The parts of the file to lend, of which the first must be there. The rest can hold other secrets."""
    moved_by: tuple[str, str]
    """The variable that moves the file, and the file's path from the folder that it names."""
    token_variable: str | None = None
    mend: str

    def credentials(self) -> Credentials:
        if self.token_variable and (token := os.environ.get(self.token_variable, "").strip()):
            return Credentials(env={self.token_variable: token})
        variable, rest = self.moved_by
        path = Path(folder, rest) if (folder := os.environ.get(variable)) else Path.home() / self.file
        try:
            stored = json.loads(path.read_bytes())
        except (OSError, ValueError):
            stored = None
        if not isinstance(stored, dict) or not stored.get(self.fields[0]):
            raise InputError(f"there is no subscription login in {path}. {self.mend}")
        lent = {name: stored[name] for name in self.fields if name in stored}
        return Credentials(files={self.file: json.dumps(lent)})


def tokens_in(login_file: str) -> list[str]:
    return _TOKEN.findall(login_file)
