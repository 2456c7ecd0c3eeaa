"""Boxes in which the whole file system is the task's, as Harbor's tasks expect."""
