"""A table, scored cell by cell against its truth."""
