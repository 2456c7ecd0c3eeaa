"""Telling a repository's tests, and what runs them, from its code."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

PYTHON_TOOLS = ("pytest", "ruff", "mypy", "flake8", "pylint", "black", "isort", "pyright", "coverage", "tox")

HIDDEN_ENDING = ".hidden"
"""Dropped from a hidden test's name as it lands, so that the user's own runner does not pick the file up."""

_CODE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|[ch](?:pp|c)?|sh|sql|vue|svelte)$")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__snapshots__|spec|testdata)/"
    r"|(?:^|/)(?:tests?\.\w+|test[_-][^/]*\.(?:py|[cm]?[jt]s|sh))$"
    r"|(?:^|/)(?:[^/]*_(?:test|spec)\.\w+|[^/]*\.(?:test|spec)\.\w+)$"
)
_RIGGING = re.compile(
    r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|[^/]*\.pth|\.mocharc\.\w+"
    r"|(?:jest|vitest)\.(?:config|setup|workspace)\.\w+|\.cargo/config(?:\.toml)?|\.npmrc)$"
    r"|(?:^|/)(?:[^/]*\.(?:dist|egg)-info/entry_points\.txt|node_modules/.*)$"
    # Python would import these in place of the real ones.
    r"|^(?:src/)?(?:sitecustomize|usercustomize|_?pytest|unittest|pluggy)(?:\.py$|/)"
)
_LINT_SETTINGS = re.compile(
    r"(?:^|/)(?:\.?(?:ruff|clippy)\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|\.coveragerc|\.golangci\.\w+"
    r"|\.(?:eslint|prettier)(?:rc(?:\.\w+)?|ignore)|eslint\.config\.\w+|pyrightconfig\.json)$"
)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_rigging(path: str) -> bool:
    """Whether a file decides how tests are run, rather than being a test or code."""
    return bool(_RIGGING.search(path))


def is_lint_settings(path: str) -> bool:
    return bool(_LINT_SETTINGS.search(path))


def shadows_a_tool(path: str) -> bool:
    """`python -m ruff` looks in the current folder first."""
    return re.sub(r"(?:/__(?:init|main)__)?\.py$", "", path) in PYTHON_TOOLS


def matching(paths: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The paths that are one of `patterns`, or lie under one. * and ? are wildcards."""
    wanted = [pattern.removeprefix("./").strip("/").replace("**/", "*") for pattern in patterns]
    return [
        path
        for path in paths
        if any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in wanted)
    ]
