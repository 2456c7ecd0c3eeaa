"""Changing a task file in place. Text is spliced in, so every other byte stays as its owner wrote it."""
