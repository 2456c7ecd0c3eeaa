"""A file that comes with a task."""

from msgspec.structs import replace

from ownbench.records.base import Record

Size = tuple[int, int]
"""Width and height in pixels."""


class Attachment(Record, frozen=True, kw_only=True):
    name: str
    """What the model knows it by, which is also its path in a workspace."""
    media_type: str
    """Of the file as the model gets it, which the original need not be."""
    content: str
    """A hash of the original."""
    path: str = ""
    """Where the original lies on this machine."""
    page: int = 0
    """Which of the original's pages this image is, from 0."""
    sizes: tuple[Size, ...] = ()
    """Of the upright image, or of each page of a PDF as it would be drawn."""
    text_bytes: int = 0
    """Of the text that it holds, in UTF-8."""
    pdf_bytes: int = 0
    """Of a PDF, once it is cleaned."""

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def is_pdf(self) -> bool:
        return self.media_type == "application/pdf"

    @property
    def is_text(self) -> bool:
        return self.media_type.startswith("text/")

    def portable(self) -> "Attachment":
        """Without what differs from machine to machine, or with the libraries that measured it."""
        return replace(self, path="", sizes=(), text_bytes=0, pdf_bytes=0)


class Inline(Record, frozen=True):
    """An image or a PDF inside a request."""

    media_type: str
    base64: str
    name: str = ""

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


class Downscale(Record, frozen=True):
    """An image that the model saw with fewer pixels than it has."""

    name: str
    original: Size
    sent: Size


def portable(files: tuple[Attachment, ...]) -> tuple[Attachment, ...]:
    return tuple(file.portable() for file in files)
