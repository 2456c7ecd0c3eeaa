"""Real git repositories, made for a test."""

import os
import subprocess

from ownbench.records import Workspace

_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *arguments]
        return subprocess.run(
            command, cwd=self.root, env=_ENV, capture_output=True, text=True, check=True
        ).stdout

    def commit(self, files, message="Change"):
        """Write these files, or remove those given as None. Returns the commit."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD").strip()

    def workspace(self, **fields):
        commit, tree = self.git("rev-parse", "HEAD", "HEAD^{tree}").split()
        return Workspace(repo=str(self.root), commit=commit, tree=tree, **fields)
