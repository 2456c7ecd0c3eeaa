"""Stored, graded trials for each CPU-second, beside the bare floor, against a server that answers at once."""

import argparse
import contextlib
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measuring import Measured, measure

HERE = Path(__file__).resolve().parent
OWNBENCH = [sys.executable, "-m", "ownbench"]
CONNECTIONS = "64"


@contextlib.contextmanager
def serving(script: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, script, "--port", str(port)]) as server:
        try:
            for _ in range(100):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def one_round(url: str, trials: int) -> dict[str, Measured]:
    rows = (
        {"prompt": f"What is {n} + {n % 97}?", "answer": str(n + n % 97)} for n in range(1000, 1000 + trials)
    )
    run = [*OWNBENCH, "run", "sums.jsonl", "-m", "openai-compatible/mock", "--set", f"base_url={url}"]
    run += ["--concurrency", CONNECTIONS, "--json"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sums.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        measured = {
            "bare aiohttp and one row": measure(
                [sys.executable, str(HERE / "floor.py"), "sums.jsonl", url, CONNECTIONS], folder
            ),
            "ownbench": measure([*run, "--set", "stream=false"], folder),
            "ownbench, resuming": measure(run, folder),
            "ownbench, streaming": measure([*run, "--fresh"], folder),
        }
    for name, each in measured.items():
        said = json.loads(each.stdout)
        if (right := said if isinstance(said, int) else said["configs"][0]["points"]) != trials:
            raise SystemExit(f"{name} got {right} of {trials} right")
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--server",
        type=Path,
        default=HERE.parents[1] / "shared" / "peers" / "mock_openai.py",
        help='a script that takes --port and answers "What is A + B?" on /v1/chat/completions',
    )
    options = parser.parse_args()
    if not options.server.exists():
        parser.error(f"{options.server} is not there. Name a server with --server.")
    with serving(options.server) as url:
        one_round(url, 10)  # compiles bytecode and warms the page cache
        rounds = [one_round(url, options.trials) for _ in range(options.rounds)]

    print(f"{options.trials:,} trials, {CONNECTIONS} connections, median of {options.rounds}")
    print(f"{'':26}{'per CPU-second':>16}{'of the floor':>14}{'wall':>9}{'memory':>10}")
    for name in rounds[0]:
        speed = median(options.trials / each[name].cpu_seconds for each in rounds)
        share = median(next(iter(each.values())).cpu_seconds / each[name].cpu_seconds for each in rounds)
        wall = median(each[name].wall_seconds for each in rounds)
        memory = max(each[name].peak_mib for each in rounds)
        print(f"{name:26}{speed:16,.0f}{share:14.0%}{wall:7.1f} s{memory:6.0f} MiB")
    with tempfile.TemporaryDirectory() as scratch:
        cpu = median(measure([*OWNBENCH, "--help"], Path(scratch)).cpu_seconds for _ in range(5))
    print(f"ownbench --help: {cpu:.2f} s of CPU")


if __name__ == "__main__":
    main()
