from ownbench.cli import main

main()
