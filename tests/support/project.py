"""A temporary project, driven as a user would."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from ownbench.cli import ownbench

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def public_data(name):
    path = PUBLIC_DATA / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not in ../shared/data")
    return path


def sums(count, **fields):
    return [{"id": f"q{n}", "prompt": f"What is {n} + 1?", "answer": n + 1, **fields} for n in range(count)]


def add_up(request):
    """A script that answers `sums` rightly."""
    return str(int(request.prompt.split("What is ")[1].split()[0]) + 1)


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        """Text and bytes as they are, and anything else as YAML."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def configure(self, judge=None, defaults=None, **configs):
        self.write("ownbench.yaml", {"configs": configs, "judge": judge, "defaults": defaults})

    def cli(self, *arguments, status=0):
        result = CliRunner().invoke(ownbench, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.cli(*arguments, "--json", status=status).stdout)

    def standings(self, *arguments, status=0):
        return {each["name"]: each for each in self.json(*arguments, status=status)["configs"]}

    def refusal(self, *arguments):
        """The one line that bad input gets."""
        (line,) = self.cli(*arguments, status=2).stderr.splitlines()
        return line

    def exported(self, *arguments):
        return [json.loads(line) for line in self.cli("export", *arguments).stdout.splitlines()]

    def start(self, *arguments):
        command = [sys.executable, "-m", "ownbench", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def sql(self, query):
        with closing(sqlite3.connect(self.root / ".ownbench" / "store.db")) as db, db:
            return db.execute(query).fetchall()
