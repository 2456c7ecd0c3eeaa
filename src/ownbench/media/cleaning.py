"""A task's file, as it leaves this machine or lies in a workspace."""

from functools import partial
from pathlib import Path

from ownbench.errors import InputError
from ownbench.media.cache import cached
from ownbench.records import Attachment, path_digest
from ownbench.tabular import read_text


def cleaned(file: Attachment) -> bytes:
    """An image or a PDF upright and with no metadata, or any other file as it is. Raises `OSError`."""
    if file.is_image or file.is_pdf:
        return cached(("cleaned", file.content, file.page), partial(_cleaned, file))
    return _unchanged(file).read_bytes()


def text_of(file: Attachment) -> str:
    return read_text(_unchanged(file), file.name)


def _unchanged(file: Attachment) -> Path:
    """Where the original lies. A trial is kept under its hash, so it must still have that hash."""
    path = Path(file.path)
    if not path.is_file() or path_digest(path) != file.content:
        raise OSError(f"{path} has changed or gone since the suite was read. Run again.")
    return path


def _cleaned(file: Attachment) -> bytes:
    data = _unchanged(file).read_bytes()
    try:
        if file.is_pdf:
            from ownbench.media import pdfs

            return pdfs.cleaned(data)
        from ownbench.media import images

        return images.cleaned(data, file.page)
    except InputError as error:
        raise OSError(f"{file.path} {error.problem}") from None
