"""A case as a task, in the keys of a task file."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from ownbench.exchange.promptfoo_tests.assertions import Carrier, passing_reply
from ownbench.exchange.promptfoo_tests.cases import Case
from ownbench.exchange.promptfoo_tests.losses import CannotCarry, Losses
from ownbench.exchange.promptfoo_tests.nunjucks import as_json, evaluate, names_in, render
from ownbench.exchange.promptfoo_tests.prompts import AFFIXES, Prompt, column
from ownbench.exchange.promptfoo_tests.references import References
from ownbench.graders.assertions.checks import RUBRIC, Check
from ownbench.records import Message, digest
from ownbench.templates import listing
from ownbench.validation import as_cell, as_data, as_text
from ownbench.writing import file_names

WEAKENED = "weakened"
"""The tag on a task that lost an assertion."""

_OBSTACLES = {
    "transform": "it transforms the reply with code",
    "postprocess": "it transforms the reply with code",
    "transformVars": "it transforms its variables with code",
    "assertScoringFunction": "it is scored by code",
    "providerOutput": "its reply is given, so it asks no model",
}
_FOLDERS = re.compile(r"\Afile://(?:.*[/\\])?")
_LIMITS = ("provider", "providers", "prompts")


def id_of(description: str | None, variables: Mapping[str, Any]) -> str:
    """The same for a test and for its results, whichever tests stand before it and wherever its files lie."""
    content = digest(
        {
            name: _FOLDERS.sub("", value) if isinstance(value, str) else as_json(value)
            for name, value in variables.items()
        }
    )
    return f"{file_names([description])[description]}-{content[:6]}" if description else content[:12]


def task_of(case: Case, prompts: Sequence[Prompt], references: References, losses: Losses) -> dict[str, Any]:
    """The first of the `prompts` is the task's own. The others are left to configurations."""
    test, carrier = case.test, Carrier(case, references, losses)
    for key, reason in _OBSTACLES.items():
        if test.get(key) or test["options"].get(key):
            raise CannotCarry(reason)
    whole = carrier.joined(test, test.place)
    title = as_cell(test.get("description")).strip()
    task: dict[str, Any] = {"id": id_of(title, case.written), "title": title}
    metadata = _metadata(case, prompts)
    task["category"] = as_cell(metadata.get("category"))
    task |= _asked(case, prompts)
    task |= {"grader": _grader(whole), "reference": passing_reply(whole.flat()), "metadata": metadata}
    if carrier.dropped:
        lost = ", ".join(dict.fromkeys(carrier.dropped))
        task |= {"tags": [WEAKENED], "notes": f"Easier than in promptfoo, which also asserts: {lost}."}
    for key in filter(test.get, _LIMITS):
        losses.add(test.place, f'the test\'s "{key}"', "every configuration is asked every task")
    return {key: value for key, value in task.items() if value}


def _grader(whole: Check) -> dict[str, Any]:
    options = msgspec.to_builtins(whole)
    del options["type"]
    judged = any(each.kind == RUBRIC for each in whole.flat())
    return {"judged-assertions" if judged else "assertions": options}


def _metadata(case: Case, prompts: Sequence[Prompt]) -> dict[str, Any]:
    given = as_data(case.test["metadata"]) | case.variables
    metadata = {column(name): value for name, value in given.items() if not isinstance(value, CannotCarry)}
    if len(prompts) > 1:
        for prompt in prompts:
            metadata |= prompt.columns(case.variables)
        for option, name in AFFIXES.items():
            if affix := case.test["options"].get(option):
                metadata[name] = render(as_text(affix), case.variables)
    return {name: value for name, value in metadata.items() if name}


def _asked(case: Case, prompts: Sequence[Prompt]) -> dict[str, Any]:
    if prompts:
        # A system turn that all tasks share is in the file's header, where a configuration can replace it.
        turns = prompts[0].filled(case.variables, case.test["options"])[prompts[0].system is not None :]
    else:
        turns = (Message("user", _stand_in(case)),)
    if not turns[-1].content.strip():
        raise CannotCarry("its prompt comes out empty")
    return {"prompt": turns[0].content} if len(turns) == 1 else {"messages": msgspec.to_builtins(turns)}


def _stand_in(case: Case) -> str:
    """With no prompt, a task shows its variables, less those that hold what is asserted."""
    asserted = names_in(as_text(case.test["assert"]))
    shown = {name: value for name, value in case.variables.items() if name not in asserted} or case.variables
    cells = {name: evaluate("cell", {**case.variables, "cell": value}) for name, value in shown.items()}
    prefix, suffix = (as_cell(case.test["options"].get(key)) for key in AFFIXES)
    return prefix + (next(iter(cells.values())) if len(cells) == 1 else listing(cells)) + suffix
