"""Which files the graded copy gets. The code is the agent's; the tests, and all that runs them, are the task's."""

import configparser
import json
import shlex
import tomllib
from collections.abc import Sequence
from pathlib import PurePosixPath

from ownbench.graders.golden import paths
from ownbench.graders.golden.work import Work
from ownbench.sandbox import Change, FileChange

_SHELLS = ("sh", "bash", "python", "python3", "node")


def staged(
    work: Work, code: Change, commands: Sequence[str], *, hidden: bool = True
) -> dict[str, FileChange]:
    """`code` without its tests and rigging, under the reference's and the hidden ones."""
    drivers = _drivers(commands)

    def is_the_tasks(path: str) -> bool:
        return work.is_test(path) or paths.is_rigging(path)

    def steers_tests(path: str, file: FileChange) -> bool:
        return (path in drivers and file.before is not None) or changes_test_settings(path, file)

    files = {}
    for path, file in code.items():
        # Where the reference changes a script or the test settings too, that is part of the work.
        asked_for = path in work.reference and steers_tests(path, work.reference[path])
        if not is_the_tasks(path) and (asked_for or not steers_tests(path, file)):
            files[path] = file
    if hidden:
        files |= {path: file for path, file in work.reference.items() if is_the_tasks(path)} | dict(
            work.hidden
        )
    return files


def changes_test_settings(path: str, file: FileChange) -> bool:
    """For files that also hold other things, such as a project's dependencies."""
    name = PurePosixPath(path).name
    return _test_settings(name, file.before) != _test_settings(name, file.after)


def _test_settings(name: str, content: bytes | None) -> object:
    if name not in ("pyproject.toml", "package.json", "setup.cfg", "Cargo.toml"):
        return None
    try:
        text = (content or b"").decode()
        if name == "package.json":
            package = json.loads(text or "{}")
            scripts = {
                key: line
                for key, line in package.get("scripts", {}).items()
                if "test" in key or "lint" in key
            }
            return scripts, [package.get(runner) for runner in ("jest", "mocha", "vitest", "ava")]
        if name == "setup.cfg":
            parser = configparser.RawConfigParser()
            parser.read_string(text)
            return dict(parser["tool:pytest"]) if "tool:pytest" in parser else None
        settings = tomllib.loads(text)
        if name == "Cargo.toml":
            return settings.get("test"), [settings.get("lib", {}).get(key) for key in ("test", "harness")]
        return settings.get("tool", {}).get("pytest")
    except (ValueError, AttributeError, configparser.Error):
        return None  # a broken file is the agent's to answer for


def _drivers(commands: Sequence[str]) -> set[str]:
    """The scripts that the commands run, as opposed to files that they only check."""
    found = set()
    for command in commands:
        try:
            words = list(shlex.shlex(command, posix=True, punctuation_chars=True))
        except ValueError:
            words = command.split()
        for before, word in zip([";", *words], words, strict=False):
            if word == "make":
                found |= {"Makefile", "makefile", "GNUmakefile"}
            elif before in (";", "&&", "||") or (
                before in _SHELLS and any(hint in word for hint in ("test", "check", "lint", "ci"))
            ):
                found.add(word.removeprefix("./"))
    return found
