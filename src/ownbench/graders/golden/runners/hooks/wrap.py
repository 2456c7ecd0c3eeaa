"""Run as a script, with the name of a hook and then the program and arguments that it stands in for."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).parent
    sys.path.append(str(folder.parent))
    status = importlib.import_module(f"{folder.name}.for_{sys.argv[1]}").main(sys.argv[2:])
    sys.exit(status if status >= 0 else 128 - status)
