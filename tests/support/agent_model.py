"""A scripted model for real agent CLIs, and the means to run no CLI but the tests' own."""

import json
import os
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

from ownbench.harnesses import HARNESSES
from ownbench.sandbox.host import host_tools
from tests.support.wire import Answer, Call

FINAL = "The discount is now subtracted."
INSTALLED = os.environ.get("OWNBENCH_TEST_AGENTS") or str(
    Path(__file__).resolve().parents[2] / ".agents" / "node_modules" / ".bin"
)
_IN_CI = ("claude-code", "codex")
_SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
# Each CLI's shell tool, and what its argument is called.
_SHELLS = {
    "Bash": "command",
    "bash": "command",
    "run_shell_command": "command",
    "exec_command": "cmd",
    "shell_command": "command",
}


class AgentModel:
    """A script for `ModelServer`: it runs these shell lines, one a turn, and then says `FINAL`."""

    def __init__(self, *commands):
        self.sent = []
        self._left = list(commands)

    def __call__(self, request):
        turn = len(self.sent) + 1
        answer = Answer(FINAL, input=100 * turn, output=20 + turn, cache_read=30)
        if self._left:
            answer.text, answer.calls = "Looking.", [_shell_call(request, self._left.pop(0))]
        elif _SUBMIT in json.dumps(request.body):
            answer.calls = [_shell_call(request, f"echo {_SUBMIT}")]
        self.sent.append(answer)
        return answer

    def total(self, kind):
        return sum(getattr(answer, kind) for answer in self.sent)


def _shell_call(request, command):
    tools = request.body.get("tools") or ()
    groups = (tool.get("functionDeclarations") or tool.get("function_declarations") for tool in tools)
    declared = [*tools, *(each for group in groups for each in group or ())]
    for name in (each.get("function", each).get("name") for each in declared):
        if name in _SHELLS:
            return Call(name, {_SHELLS[name]: command})
    # Codex has some models call its tools from JavaScript.
    return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


def installed(harness):
    """The path of the tests' own copy of a CLI."""
    name = HARNESSES[harness].program.name
    if not (path := shutil.which(name, path=INSTALLED)):
        is_needed = os.environ.get("CI") and harness in _IN_CI
        mend = 'Run "make agents", or list folders in OWNBENCH_TEST_AGENTS.'
        (pytest.fail if is_needed else pytest.skip)(f"{name} is not in {INSTALLED}. {mend}")
    return path


def only_these_clis(tmp_path, monkeypatch):
    """Put the developer's own CLIs and logins out of reach. PATH is then tmp_path/bin."""
    host_tools()  # version managers need the real home folder
    for name in ("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("home", "bin"):
        (tmp_path / name).mkdir()
    for tool in ("git", "bwrap", "cp", "rm", "chmod", "sh"):
        if path := shutil.which(tool):
            (tmp_path / "bin" / tool).symlink_to(path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def stand_in(folder, events, script="", status=0):
    """A program that answers to --version, runs `script`, and prints `events` as a CLI would."""
    lines = [
        "#!/bin/sh",
        'case "$*" in *--version) echo "stand-in 1.2.3"; exit ;; esac',
        textwrap.dedent(script),
        *(f"printf '%s\\n' {shlex.quote(json.dumps(event))}" for event in events),
        f"exit {status}\n",
    ]
    path = folder / "stand-in"
    path.write_text("\n".join(lines))
    path.chmod(0o755)
    return str(path)


def quick(shop, **fields):
    """The shop with no setup, graded by one command."""
    shop.task({"commands": ["grep -q -- '- discount' cart.py"], "hidden_tests": None}, setup=None, **fields)
    return shop
