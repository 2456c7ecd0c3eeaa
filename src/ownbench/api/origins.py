"""Keeping a run's arguments, and spelling them as a command again."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from ownbench.harnesses import HARNESSES
from ownbench.records import Config, Origin, Reading, Suite
from ownbench.running.checkouts import checkout_of
from ownbench.suites import Project
from ownbench.validation import as_data, as_text, as_tuple

# A gate prints its command into CI's logs and summaries, where no prompt belongs.
_PRIVATE = ("system", "template", "extra_body", "env")
_LEFT_OUT = "..."


def origin_of(
    project: Project,
    suite: Suite,
    wanted: Mapping[str, Any],
    configs: Sequence[Config],
    options: Mapping[str, Any],
) -> Origin:
    asked = {name: _as_asked(given) for name, given in wanted.items()}
    is_unseen = (
        is_from_python(suite)
        or not all(isinstance(given, str) for given in asked.values())
        or any(HARNESSES[config.harness].opaque for config in configs)
    )
    sweep = {
        key: [*each] if isinstance(each, range) else each
        for key, each in (options.get("sweep") or {}).items()
    }
    filters, limit = options.get("filters", ()), options.get("limit")
    return Origin(
        configs=asked,
        settings=as_data(options.get("settings") or None),
        sweep=as_data(sweep or None),
        filters=as_tuple(filters),
        limit=None if limit is None else int(float(limit)),
        smoke=bool(options.get("smoke")),
        include=tuple(options.get("include", ())),
        checkout=checkout_of(project.root, project.store, with_changes=is_unseen),
    )


def is_from_python(suite: Suite) -> bool:
    """Whether the tasks, or their grader, are in a program and not in files that can be read again."""
    return suite.info.files is None or any(task.grading.kind == "function" for task in suite.tasks)


def run_command(suite: str, origin: Origin, reading: Reading, attempts: int | None) -> str:
    """The command that makes the same run of the files as they now are."""
    words = ["ownbench", "run", suite]
    for name in (origin.configs or {}).values():
        words += ["-m" if "/" in name else "-c", str(name)]
    for flag, given in (("--set", origin.settings), ("--sweep", origin.sweep), ("--column", reading.columns)):
        for key, value in (given or {}).items():
            words += [flag, f"{key}={_LEFT_OUT if key in _PRIVATE else as_text(value)}"]
    for each in origin.filters:
        words += ["--filter", each]
    values = {
        "--template": reading.template and _LEFT_OUT,
        "--grader": reading.grader,
        "--judge": reading.judge,
        "--include": ",".join(origin.include),
        "--limit": origin.limit,
        "--attempts": attempts,
    }
    words += [word for flag, value in values.items() if value for word in (flag, as_text(value))]
    return shlex.join([*words, *["--smoke"] * origin.smoke])


def _as_asked(given: Any) -> str | dict[str, Any]:
    keys = {"function": given} if callable(given) else given
    if isinstance(keys, Mapping) and callable(keys.get("function")):
        keys = {key: value for key, value in keys.items() if key != "function"} | {"harness": "function"}
    asked: str | dict[str, Any] = as_data(keys)
    return asked
