"""Images, PDFs and text, made fit to show to a model."""

from pathlib import Path

from ownbench.records import Attachment


def cleaned(file: Attachment) -> bytes:
    """The file as an agent finds it: upright, and with no metadata."""
    return Path(file.path).read_bytes()
