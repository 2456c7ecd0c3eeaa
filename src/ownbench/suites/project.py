"""Finding the project: its root, its ownbench.yaml and its store."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ownbench.errors import InputError
from ownbench.suites.documents import read_documents
from ownbench.validation import Section, reject_unknown, require_mapping

SETTINGS_FILE = "ownbench.yaml"
_KEYS = ("configs", "judge", "defaults", "repos")


@dataclass(frozen=True)
class Project:
    root: Path
    file: Path | None = None

    @classmethod
    def find(cls, start: Path | None = None) -> "Project":
        here = (start or Path.cwd()).resolve()
        for folder in (here, *here.parents):
            for file in (folder / SETTINGS_FILE, folder / "evals" / SETTINGS_FILE):
                if file.is_file():
                    return cls(file.parent.parent if file.parent.name == "evals" else file.parent, file)
        return cls(here.parent if here.name == "evals" else here)

    @property
    def store(self) -> Path:
        return Path(os.environ.get("OWNBENCH_STORE") or self.root / ".ownbench").expanduser().resolve()

    @property
    def default_suite(self) -> Path:
        return self.root / "evals" / "tasks"

    def name_of(self, path: Path) -> str:
        """A path as every teammate's checkout would write it."""
        resolved = path.resolve()
        return (
            resolved.relative_to(self.root) if resolved.is_relative_to(self.root) else resolved
        ).as_posix()

    def locate(self, written: str, folder: Path, place: str) -> Path:
        """A path in a file, tried against that file's folder and then the root."""
        for base in (folder, self.root):
            if (path := base / Path(written).expanduser()).exists():
                return path.resolve()
        tried = " or ".join(dict.fromkeys([self.name_of(folder), "."]))
        raise InputError(f'"{written}" is not there. Give a path from {tried}.', place)

    @cached_property
    def settings(self) -> Section:
        if self.file is None:
            return Section("")
        name = self.name_of(self.file)
        documents = read_documents(self.file, name) or [Section(name)]
        if len(documents) > 1:
            raise InputError('holds more than one document. Remove the "---" between them.', name)
        reject_unknown(require_mapping(documents[0], "this file", f"{name}:1"), _KEYS, "", name)
        settings: Section = documents[0]
        return settings
