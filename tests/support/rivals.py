"""The real Inspect, promptfoo and lm-eval, run against the scripted server where a variable names them."""

import json
import os
import subprocess
from collections import Counter

import pytest

from tests.support.server import Answer, failure

KEY = "sk-dummy0000000000000000000000000000"
SUMS = [
    {"id": n, "input": f"What is {n} + 1?", "target": str(n + 1), "metadata": {"category": "ab"[n % 2]}}
    for n in range(1, 7)
]
PROMPTFOO_EVAL = ("eval", "--no-cache", "--no-table", "--no-progress-bar", "--no-share")
_QUIET = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    **{f"PROMPTFOO_DISABLE_{each}": "1" for each in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")},
}


def program(tool):
    variable = f"OWNBENCH_TEST_{tool.upper()}"
    return os.environ.get(variable) or pytest.skip(f"{variable} does not name the program")


def run(tool, folder, server, *arguments):
    """With a fresh home and none of the developer's variables but PATH."""
    (home := folder.parent / "home").mkdir(exist_ok=True)
    keys = {"OPENAI_API_KEY": KEY, "MOCK_API_KEY": KEY, "MOCK_BASE_URL": server.url}
    done = subprocess.run(
        [program(tool), *map(str, arguments)],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **keys, **_QUIET},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, 100), done.stdout + done.stderr  # 100 is promptfoo's for a failed test
    return done.stdout


def uneven(failing=()):
    """A script that is right, wordy or wrong by model, question and attempt, and fails on some questions."""
    asked = Counter()

    def script(request):
        number = int(request.prompt.split("What is ")[1].split()[0])
        if (request.model, number) in failing:
            return failure(400, f"cannot serve the key {KEY}")
        asked[request.model, request.prompt] += 1
        turn = (number * asked[request.model, request.prompt]) % (3 if request.model == "big" else 4)
        return Answer([f"{number + 1}", f"It is {number + 1}", "no idea", "0"][turn], cache_read=4)

    return script


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
