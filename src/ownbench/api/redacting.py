"""Covering what a model must not see."""

import os
from collections.abc import Sequence

from ownbench.curation.redaction import Redaction
from ownbench.places import PathLike
from ownbench.records import Natural
from ownbench.suites import Project
from ownbench.suites.project import expanded
from ownbench.validation import convert


def redact(
    images: PathLike | Sequence[PathLike] = (),
    *,
    regions: PathLike,
    out: PathLike,
    seed: int = 0,
    format: str = "png",
    record: PathLike | None = None,
) -> Redaction:
    """Write copies into `out` with `regions` covered, and with decoys on the sheets that have none.

    `images` are files, folders or suites, by default evals/tasks.
    """
    # These load the libraries for images, which other commands should not wait for.
    from ownbench.curation.redaction.output import Output
    from ownbench.curation.redaction.redactor import Format, Redactor
    from ownbench.curation.redaction.regions import read_regions
    from ownbench.curation.redaction.sources import find_sources

    project = Project.find()
    given = [images] if isinstance(images, str | os.PathLike) else images
    output = Output(project, expanded(os.fspath(out)), expanded(os.fspath(record)) if record else None)
    paths = [expanded(os.fspath(each)) for each in given] or [project.default_suite]
    sources = find_sources(project, paths, output.folder)
    file = expanded(os.fspath(regions))
    matched = sources.regions_of(read_regions(file, project.name_of(file)), file.parent)
    redactor = Redactor(project, sources, matched)
    return redactor.write(output, convert(Format, format, "format", ""), convert(Natural, seed, "seed", ""))
