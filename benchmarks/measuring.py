"""Running a command and measuring it alone."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple


class Measured(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    stdout: str


def measure(command: list[str], folder: Path) -> Measured:
    """CPU is user plus system time. The environment is empty, so bytecode is cached as it is for users."""
    output = folder / "stdout.txt"
    started = time.perf_counter()
    with output.open("w") as stdout:
        process = subprocess.Popen(command, cwd=folder, env={}, stdout=stdout, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} exited with status {process.returncode}")
    cpu = usage.ru_utime + usage.ru_stime
    return Measured(cpu, time.perf_counter() - started, usage.ru_maxrss / 1024, output.read_text())
