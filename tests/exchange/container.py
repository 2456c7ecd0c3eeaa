"""An exported task, built and run as Harbor would, in bubblewrap. This machine stands in for the image."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import pytest
from dockerfile_parse import DockerfileParser
from packaging.requirements import Requirement

_WRITABLE = ("app", "env", "opt/ownbench", "logs", "tmp")
_PYTHON = Path(sys.executable).resolve()
# Installing pip takes seconds, and these tasks install nothing.
_PYTHON3 = f'#!/bin/sh\ntest "$2" = venv && exec {_PYTHON} "$@" --without-pip\nexec {_PYTHON} "$@"\n'


class Container:
    def __init__(self, task, root):
        self.task, self.root = task, root
        self.env = {"PATH": "/tmp/bin:/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp"}
        for name in (*_WRITABLE, "tmp/bin", "logs/verifier", "logs/artifacts"):
            (root / name).mkdir(parents=True, exist_ok=True)
        (root / "tmp/bin/python3").write_text(_PYTHON3)
        (root / "tmp/bin/python3").chmod(0o755)
        with (task / "environment/Dockerfile").open("rb") as file:
            for line in DockerfileParser(fileobj=file).structure:
                self._build(line["instruction"], line["value"])

    def run(self, command, *shown, check=True):
        """`shown` are the task's folders that the command can see."""
        argv = ["bwrap", "--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
        for name in _WRITABLE:
            argv += ["--bind", self.root / name, f"/{name}"]
        for path in ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", sys.base_prefix, sys.prefix):
            argv += ["--ro-bind-try", path, path]
        for name in shown:
            argv += ["--ro-bind", self.task / name, f"/{name}"]
        argv += ["--chdir", "/app", *(["sh", "-c", command] if isinstance(command, str) else command)]
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout

    def solve(self):
        self.run(["/solution/solve.sh"], "solution")
        return self

    def reply(self, text):
        (self.root / "logs/artifacts/reply.txt").write_text(text)
        return self

    def reward(self):
        """`None` if the verifier left none."""
        self.run(["/tests/test.sh"], "tests", check=False)
        file = self.root / "logs/verifier/reward.json"
        return json.loads(file.read_text())["reward"] if file.exists() else None

    @property
    def verdict(self):
        return json.loads((self.root / "logs/verifier/verdict.json").read_text())

    def _build(self, instruction, value):
        if instruction == "COPY":
            source, target = value.split()
            shutil.copytree(
                self.task / "environment" / source, self.root / target[1:], symlinks=True, dirs_exist_ok=True
            )
        elif instruction == "ENV":
            pairs = shlex.split(re.sub(r"(?<!\\)\$PATH", self.env["PATH"], value))
            self.env |= dict(pair.replace("\\$", "$").split("=", 1) for pair in pairs)
        elif instruction == "RUN" and "/opt/ownbench/python" in value:
            self.run(value.partition(" && ")[0])
            self._install(re.findall(r"\S+==\S+", value))
        elif instruction == "RUN":
            self.run(json.loads(value) if value.startswith("[") else value)
        else:
            assert (instruction, value) == ("WORKDIR", "/app") or instruction == "FROM"

    def _install(self, wanted):
        """Links to just these packages and what they require, so that a missing requirement shows."""
        (packages,) = self.root.glob("opt/ownbench/python/lib/*/site-packages")
        for each in map(Requirement, wanted):
            if each.marker and not each.marker.evaluate({"extra": ""}):
                continue
            found = distribution(each.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (packages / top).exists():
                    (packages / top).symlink_to(Path(sysconfig.get_path("purelib"), top))
            self._install(found.requires or ())


def real_harbor(code, *paths):
    """What `code` prints, run by a Python that has the `harbor` package."""
    if not (python := os.environ.get("OWNBENCH_TEST_HARBOR")):
        pytest.skip("OWNBENCH_TEST_HARBOR does not name a Python that has harbor installed")
    env = {"HOME": str(Path.cwd()), "HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run([python, "-c", code, *paths], env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
