"""Copies of scans with regions covered, and decoys so that a covering tells nothing.

Every command imports this package, so it exports only the result. Start reading at `redactor`.
"""

from ownbench.curation.redaction.outcome import Redaction

__all__ = ["Redaction"]
