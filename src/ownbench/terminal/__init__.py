"""Drawing results and progress in a terminal."""
