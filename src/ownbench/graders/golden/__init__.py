"""Grading work that was done in a repository."""
