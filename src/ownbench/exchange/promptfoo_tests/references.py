"""The files that a promptfoo configuration names with file://."""

import glob
import re
from pathlib import Path
from typing import Any

from ownbench.errors import InputError
from ownbench.exchange.promptfoo_tests.losses import CannotCarry
from ownbench.suites.documents import DOCUMENT_FORMATS, read_documents
from ownbench.tabular import format_of, read_text

FILE = "file://"

_CODE = re.compile(r"^(?:package|exec):|\.(?:[cm]?[jt]s|py|rb|sh|go)(?::[\w.]+)?$")
_REMOTE = re.compile(r"(?!file:)\w+://")
_MEDIA = re.compile(r"\.(?:pdf|png|jpe?g|gif|webp|bmp|svg|heic|mp[34]|m4a|wav|ogg|webm|mov)$", re.I)


def is_reference(value: object) -> bool:
    return isinstance(value, str) and value.startswith((FILE, "package:"))


def listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


class References:
    def __init__(self, folder: Path) -> None:
        self._folders = [folder]

    def paths(self, reference: str, place: str) -> list[Path]:
        """A path is tried against the configuration's folder, then those of the test files read so far."""
        written = reference.removeprefix(FILE)
        if _CODE.search(written):
            raise CannotCarry("it needs code to be run")
        if _REMOTE.match(reference):
            raise CannotCarry("it is fetched from a service")
        if "{{" in written:
            raise CannotCarry("its path is a template")
        for folder in self._folders:
            names = [written, *sorted(glob.glob(written, root_dir=folder, recursive=True))]  # noqa: PTH207
            if found := [folder / name for name in dict.fromkeys(names) if (folder / name).is_file()]:
                return found
        raise InputError(f'there is no file "{written}" in {self._folders[0]}. Check the path.', place)

    def also_beside(self, path: Path) -> None:
        if path.parent not in self._folders:
            self._folders.insert(1, path.parent)

    def value(self, reference: str, place: str) -> Any:
        """The data in a YAML or JSON file, and the trimmed text of any other."""
        path = self.paths(reference, place)[0]
        return document(path) if format_of(path) in DOCUMENT_FORMATS else text(path)

    def followed(self, value: Any, place: str) -> list[Any]:
        """A list's items, with each reference replaced by what its files list."""
        items = []
        for item in listed(value):
            if is_reference(item):
                items += [each for path in self.paths(item, place) for each in listed(document(path))]
            else:
                items.append(item)
        return items


def document(path: Path) -> Any:
    documents = read_documents(path, str(path))
    if len(documents) > 1:
        raise InputError("holds several YAML documents, which promptfoo does not read. Join them.", str(path))
    return documents[0] if documents else None


def text(path: Path, *, trimmed: bool = True) -> str:
    if _MEDIA.search(path.name):
        raise CannotCarry(f'{path.name} is not text; give such a file to a task under "files"')
    content = read_text(path, str(path))
    return content.strip() if trimmed else content
