"""Making a suite, and keeping it sound."""
