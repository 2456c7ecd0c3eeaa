"""Results and tasks, in and out. `formats` lists what can be written."""

from ownbench.exchange.formats import FORMATS, format_named, write
from ownbench.exchange.protocol import Export

__all__ = ["FORMATS", "Export", "format_named", "write"]
