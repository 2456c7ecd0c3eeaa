"""The originals, and which of them each region is about."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ownbench.curation.redaction.original import Original, has_pages
from ownbench.curation.redaction.regions import Region
from ownbench.errors import InputError
from ownbench.records import Reading
from ownbench.suites import Project, load_suite, suite_files
from ownbench.suites.documents import DOCUMENT_FORMATS
from ownbench.suites.project import is_there
from ownbench.tabular import TABLE_FORMATS, format_of
from ownbench.text import excerpt, well_formed


class Sources(NamedTuple):
    images: list[Original]
    others: list[str]
    """Files that have no pages to cover."""

    def regions_of(self, regions: Sequence[Region], folder: Path) -> dict[Original, list[Region]]:
        """`folder` is where the regions were written."""
        found: dict[Original, list[Region]] = {source: [] for source in self.images}
        by_name = {_plain(source.name): source for source in self.images}
        by_path = {source.path.resolve(): source for source in self.images}
        for region in regions:
            written = _plain(region.file)
            paths = (Path(os.path.realpath(base / written)) for base in (folder, Path.cwd()))
            exact = by_name.get(written) or next(filter(None, map(by_path.get, paths)), None)
            for source in [exact] if exact else self._matching(written, region.place):
                found[source].append(region)
        return found

    def _matching(self, pattern: str, place: str) -> list[Original]:
        """Those whose paths end as the pattern does."""
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        matches = [each for each in self.images if _ends_in(_plain(each.path.as_posix()).split("/"), parts)]
        if not matches:
            names = [source.name for source in self.images]
            example = next(iter(get_close_matches(pattern, names, n=1)), names[0])
            raise InputError(f'"{excerpt(pattern)}" matches no image. Write it as in "{example}".', place)
        if len(matches) > 1 and not re.search(r"[*?[]", pattern):
            problem = f'"{excerpt(pattern)}" could be {matches[0].name} or {matches[1].name}.'
            raise InputError(f'{problem} Add its folder, or write "**/{excerpt(pattern)}" for all.', place)
        return matches


def find_sources(project: Project, given: Sequence[Path], out: Path) -> Sources:
    """Each of `given` is an image, a folder of images or a suite. `out` is resolved."""
    files: dict[Path, None] = {}
    folders = []
    for written in given:
        if not is_there(written):
            raise InputError("there is no such file or folder. Check the path.", project.name_of(written))
        path = Path(os.path.abspath(written))  # noqa: PTH100 - a link keeps its own name
        found = list(_files_in(path, frozenset([out]))) if path.is_dir() else [path]
        for each in (path, *found):
            _require_apart(project, each, out)
        if _is_suite(path, found):
            tasks = load_suite(project, path, Reading()).tasks
            found = [Path(file.path) for task in tasks for file in task.files]
            for each in found:
                _require_apart(project, each, out)
        elif path.is_dir():
            folders.append(path)
        if not any(map(has_pages, found)):
            raise InputError("has no images or PDFs. Name a folder of scans.", project.name_of(path))
        files |= dict.fromkeys(found)
    paged = sorted(filter(has_pages, files))
    top = os.path.commonpath([*folders, *(file.parent for file in paged)])
    for file in paged:
        if well_formed(str(file)) != str(file):
            raise InputError("its name is not UTF-8. Rename it.", well_formed(str(file)))
    return Sources(
        [Original.read(file, file.relative_to(top).as_posix(), project.name_of(file)) for file in paged],
        sorted(well_formed(file.name) for file in files.keys() - paged),
    )


def _files_in(folder: Path, barred: frozenset[Path]) -> Iterator[Path]:
    """Links are followed, as for a task's files. `barred` holds --out and the folders above this one."""
    barred |= {folder.resolve()}
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check its permissions.", str(folder)) from None
    for path in paths:
        if not path.is_dir():
            yield path
        elif path.resolve() not in barred:
            yield from _files_in(path, barred)


def _require_apart(project: Project, original: Path, out: Path) -> None:
    if Path(os.path.realpath(original)).is_relative_to(out):
        raise InputError(
            "is an original, and lies in --out, which goes to models. Name the originals, and another --out.",
            project.name_of(original),
        )


def _is_suite(path: Path, files: Sequence[Path]) -> bool:
    if path.is_dir():
        return not any(map(has_pages, files)) and bool(suite_files(path))
    return format_of(path) in (*DOCUMENT_FORMATS, *TABLE_FORMATS)


def _plain(name: str) -> str:
    """macOS stores accents apart from their letters, and Windows writes backslashes."""
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _ends_in(names: Sequence[str], parts: Sequence[str]) -> bool:
    """Case is ignored, so that *.jpg does not leave IMG_1.JPG uncovered."""
    if not parts or not names:
        return not parts
    if parts[-1] == "**":
        return any(_ends_in(names[:kept], parts[:-1]) for kept in range(len(names) + 1))
    name, part = names[-1].casefold(), parts[-1].casefold()
    return (name == part or fnmatchcase(name, part)) and _ends_in(names[:-1], parts[:-1])
