"""A Dockerfile that prepares a workspace as ownbench's own sandbox does."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ownbench.exchange.harbor import verifier
from ownbench.exchange.harbor.grading import requirements
from ownbench.records import Task, Workspace
from ownbench.sandbox import Places, source
from ownbench.sandbox.environment import environment
from ownbench.sandbox.images import DEFAULT_RECIPE, share_packages

CONTEXT = "workspace"
"""The folder beside the Dockerfile that becomes /app."""

_HARBORS_OWN = ("HOME", "USER", "SHELL", "TERM", "TMPDIR", "PATH")
_MANIFESTS = ("package.json", "go.mod", "Cargo.toml")
_OTHER_TOOLS = re.compile(r"\b(?:node|np[mx]|yarn|pnpm|corepack|go|cargo|rustc)\b|\.m?js\b")
_CHECK_TOOLS = (
    "RUN git --version && python3 -c 'import sys; "
    'sys.exit("The verifier needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)\''
)
_COMMIT = (
    "RUN git init --quiet && git add --all --force && "
    "git -c user.name=ownbench -c user.email=ownbench@localhost commit --quiet --allow-empty --message=Start"
)


def dockerfile(task: Task, context: Path) -> str:
    """What all tasks share comes first, so that an engine builds it once."""
    places = Places()
    lines = [
        *_base(task, context),
        f"RUN python3 -m venv {verifier.HOME}/python && "
        f"{verifier.PYTHON} -m pip install --quiet --no-cache-dir {' '.join(requirements(task))}",
        f"WORKDIR {places.app}",
    ]
    if verifier.has_workspace(task):
        lines += [f"COPY {CONTEXT}/ {places.app}/"] if context.exists() else []
        lines += [
            f"RUN mkdir -p {places.env} {verifier.START} && cp -a {places.app} {verifier.TREE}",
            *(_setup(task.workspace) if task.workspace else ()),
            f"RUN cp -a {places.app} {places.env} {verifier.START}/",
        ]
    return "".join(f"{line}\n" for line in lines)


def _base(task: Task, context: Path) -> list[str]:
    """Node, Go and Rust add gigabytes, so only a task that may use one gets them."""
    if task.workspace and task.workspace.image:
        return [f"FROM {task.workspace.image}", "USER root", _CHECK_TOOLS]
    options = task.grading.options or {}
    commands = [*(task.workspace.setup if task.workspace else ()), *options.get("commands", ())]
    is_named = _OTHER_TOOLS.search("\n".join([*commands, str(options.get("path", ""))]))
    recipe = DEFAULT_RECIPE.splitlines()
    return recipe if is_named or any((context / name).exists() for name in _MANIFESTS) else recipe[:1]


def _setup(workspace: Workspace) -> Iterator[str]:
    usual = environment(Places(), ["$PATH"])
    yield _COMMIT
    yield f"RUN python3 -m venv {usual['VIRTUAL_ENV']}"
    yield from _variables({name: value for name, value in usual.items() if name not in _HARBORS_OWN})
    if workspace.image:
        yield _run("sh", "-c", share_packages("python3"))
    yield f'ENV PATH="{usual["PATH"]}"'
    yield from _variables(workspace.env or {})
    version = f"SETUPTOOLS_SCM_PRETEND_VERSION={source.last_version(workspace)}"
    yield from (_run("env", version, "bash", "-c", command) for command in workspace.setup)


def _variables(values: Mapping[str, str]) -> Iterator[str]:
    quoted = (re.sub(r'(["\\$])', r"\\\1", value) for value in values.values())
    if pairs := [f'{name}="{value}"' for name, value in zip(values, quoted, strict=True)]:
        yield "ENV " + " \\\n    ".join(pairs)


def _run(*argv: str) -> str:
    """As JSON, a command keeps its lines, comments and quotes."""
    return f"RUN {json.dumps(argv)}"
