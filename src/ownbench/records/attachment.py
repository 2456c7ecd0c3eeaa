"""A file that comes with a task."""

from msgspec.structs import replace

from ownbench.records.base import Record


class Attachment(Record, frozen=True, kw_only=True):
    name: str
    """What the model knows it by, which is also its path in a workspace."""
    media_type: str
    content: str
    """A hash of the original."""
    path: str = ""
    """Where the original lies on this machine."""

    def portable(self) -> "Attachment":
        return replace(self, path="")


def portable(files: tuple[Attachment, ...]) -> tuple[Attachment, ...]:
    return tuple(file.portable() for file in files)
