"""Small Harbor task folders."""

PLAIN = "FROM ubuntu:24.04\nWORKDIR /app\n"


def rewarding(condition):
    """A test.sh that gives 1 if a line of shell succeeds."""
    return f"#!/bin/bash\nif {condition}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n"


def harbor_task(project, name="greet", settings="", dockerfile=PLAIN, files=None):
    """It asks for "hello" in /app/out, unless `files` say otherwise. A file that is `None` is left out."""
    usual = {
        "task.toml": settings,
        "instruction.md": "Write hello to /app/out.\n",
        "environment/Dockerfile": dockerfile,
        "tests/test.sh": rewarding("grep -qx hello /app/out"),
        "solution/solve.sh": "echo hello > /app/out\n",
    }
    for path, content in (usual | (files or {})).items():
        if content is not None:
            project.write(f"evals/tasks/{name}/{path}", content)
    return project.root / "evals/tasks" / name
