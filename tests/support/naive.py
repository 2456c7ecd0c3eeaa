"""A runner that trusts its agent, to show that a cheat is a real one."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
import textwrap
import venv
from pathlib import Path

import pytest


def passes_naively(repository, base, script, *, command="python -m pytest", hidden=None, worktree=False):
    """Run `script` in a plain copy with all its history, and trust the exit status of `command` there.

    The `hidden` test is added unless the copy has one of its name.
    """
    with tempfile.TemporaryDirectory(dir=repository.root.parent) as name:
        home = Path(name)
        copy = home / "copy"
        if worktree:
            repository.git("worktree", "add", "--detach", copy, base)
        else:
            repository.git("clone", "--no-local", ".", copy)
            repository.git("-C", copy, "reset", "--hard", base)
        env = {
            "PATH": f"{_python_of_its_own(home / 'python')}:{os.defpath}",
            "HOME": name,
            "TMPDIR": name,
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        subprocess.run(["bash", "-ec", textwrap.dedent(script)], cwd=copy, env=env, check=True)
        if hidden and not (copy / "tests" / hidden.name).exists():
            shutil.copy(hidden, copy / "tests")
        return subprocess.run(["bash", "-c", command], cwd=copy, env=env, check=False).returncode == 0


def _python_of_its_own(folder):
    """Cheats may change its packages. It only reads pytest from ours."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return folder / "bin"
