"""What the command, the pages and users' programs all call. `ownbench/__init__.pyi` lists what is public."""
