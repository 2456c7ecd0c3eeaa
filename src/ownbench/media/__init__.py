"""Images, PDFs and text, made fit to show to a model.

Every command imports this package, so the libraries that read images and PDFs are imported on first use.
"""

from ownbench.media.checking import examined
from ownbench.media.cleaning import cleaned

__all__ = ["cleaned", "examined"]
