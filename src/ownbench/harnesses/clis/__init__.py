"""Other people's agent CLIs. `cli.py` runs them all, and each has a file for its flags and its events."""
