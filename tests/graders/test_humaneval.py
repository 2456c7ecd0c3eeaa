"""HumanEval as its authors published it, through a script grader in the sandbox."""

import pytest

from tests.support.project import public_data

pytestmark = pytest.mark.usefixtures("bubblewrap")

VERIFIER = """\
import json, os, subprocess, sys

task = json.load(open(os.environ["OWNBENCH_TASK"]))
extra = task["metadata"]
program = f"{task['prompt']}{sys.stdin.read()}\\n{extra['test']}\\ncheck({extra['entry_point']})"
print(int(subprocess.run([sys.executable, "-S", "-c", program]).returncode == 0))
"""


def test_the_canonical_solutions_all_pass_and_a_wrong_body_does_not(project):
    project.write("verify.py", VERIFIER)
    project.configure(wrong={"harness": "command", "command": ["echo", "    return None"]})
    reading = [
        "--column",
        "id=task_id",
        "--column",
        "reference=canonical_solution",
        "--grader",
        "script: verify.py",
    ]
    suite = public_data("humaneval/HumanEval.jsonl.gz")

    right = project.standings("run", suite, "-c", "reference", *reading)["reference"]
    wrong = project.standings("run", suite, "-c", "wrong", "--limit", 3, *reading)["wrong"]

    assert (right["points"], right["tasks"]) == (164, 164)
    assert (wrong["points"], wrong["tasks"]) == (0, 3)
