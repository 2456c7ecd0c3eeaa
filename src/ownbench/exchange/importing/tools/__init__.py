"""Readers of other tools' logs, one file for each. They decode only the fields that they keep."""
