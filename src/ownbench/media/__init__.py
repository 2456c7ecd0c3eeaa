"""Images, PDFs and text, made fit to show to a model.

Every command imports this package, so the libraries that read images and PDFs are imported on first use.
"""

from ownbench.media.background import in_background, workers
from ownbench.media.checking import examined, glanced
from ownbench.media.cleaning import cleaned, text_of

__all__ = ["cleaned", "examined", "glanced", "in_background", "text_of", "workers"]
