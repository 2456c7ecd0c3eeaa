"""Results as HTML. A page holds its own styles, scripts and charts, so it works served or as a file."""

from ownbench.pages.rendering import render

__all__ = ["render"]
