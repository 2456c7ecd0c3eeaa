"""Whether a suite has leaked: scans of a corpus, and probes of a model."""
