"""What a configuration is shown of a task, and the key under which its trials are reused."""

from collections import Counter
from collections.abc import Hashable, Sequence
from string import ascii_uppercase

from msgspec.structs import replace

from ownbench.errors import InputError
from ownbench.harnesses.baselines import known_solution
from ownbench.harnesses.registry import HARNESSES
from ownbench.records import Config, Message, Prompt, Task, digest, portable
from ownbench.templates import PROMPT_NAMES, listing, template
from ownbench.validation import as_cell

_CHOICE_INSTRUCTION = 'End your reply with "Answer: " and the letter of your choice.'
_MOST_LISTED = 200


def prompt_for(task: Task, config: Config) -> Prompt:
    """Changing what this returns for existing tasks would cut users off from trials they have paid for."""
    if task.system is not None:
        system: str | None = f"{config.system}\n\n{task.system}" if config.system else task.system
    else:
        system = task.suite_system if config.system is None else config.system
    question = _question(task, config.template)
    return Prompt(
        (
            *task.history,
            Message("user", question + _context(task) + _files(task, config) + _how(task, config)),
        ),
        task.max_tokens or config.max_tokens or max(1, round(config.tokens_per_point * task.points)),
        system or None,
        task.timeout or config.timeout,
        task.files,
    )


def prompt_keys(tasks: Sequence[Task], config: Config) -> list[str]:
    """One key for each task. Tasks that look the same to the model are numbered, and get their own trials."""
    seen: Counter[str] = Counter()
    keys = []
    for task in tasks:
        key = digest(_what_matters(task, config))
        keys.append(f"{key}+{seen[key]}" if key in seen else key)
        seen[key] += 1
    return keys


def prompt_shape(config: Config) -> Hashable:
    """Configurations that are alike in this have the same `prompt_keys`."""
    limits = config.max_tokens, config.tokens_per_point, config.timeout
    return config.harness, config.system, config.template, limits


def _what_matters(task: Task, config: Config) -> object:
    prompt = prompt_for(task, config)
    if prompt.files:
        prompt = replace(prompt, files=portable(prompt.files))
    if config.is_human:
        return replace(prompt, max_tokens=0, timeout=None)
    if task.workspace:
        return prompt, task.workspace.portable(), task.grade_key if config.harness == "reference" else None
    if config.harness == "reference":
        return prompt, known_solution(task)
    return (prompt, task.metadata) if config.harness == "function" else prompt


def _question(task: Task, source: str | None) -> str:
    if source is None:
        return _with_choices(task.prompt, task)
    wrapper = template(source)
    columns = {name: as_cell(value) for name, value in (task.metadata or {}).items()}
    # The answer key is not among these, so no template can show it to the model.
    values = {"id": task.id, "category": task.category or "", "title": task.title or ""}
    values |= {"choices": _lettered(task)} | columns
    names = () if task.prompt == listing(columns) else PROMPT_NAMES
    asking = [name for name in wrapper.names if name in names and (name == "prompt" or name not in columns)]
    placed = "choices" in wrapper.names
    values |= dict.fromkeys(asking, task.prompt if placed else _with_choices(task.prompt, task))
    try:
        filled = wrapper.ask(values)
    except InputError as error:
        raise error.at(task.place) from None
    return filled if placed or asking else _with_choices(filled, task)


def _context(task: Task) -> str:
    files = task.workspace.context_files if task.workspace else ()
    return f"\n\nThese files give context: {', '.join(files)}" if files else ""


def _files(task: Task, config: Config) -> str:
    if not task.files or not HARNESSES[config.harness].is_agent:
        return ""
    lines = [f"- {file.name}" for file in task.files[:_MOST_LISTED]]
    more = [f"and {len(task.files) - _MOST_LISTED:,} more"] if len(task.files) > _MOST_LISTED else []
    return "\n".join(["\n\nThese files are in your working folder:", *lines, *more])


def _how(task: Task, config: Config) -> str:
    if task.instructions is None:
        return ""
    return "\n\n" + (
        task.instructions.agent if HARNESSES[config.harness].is_agent else task.instructions.chat
    )


def _with_choices(question: str, task: Task) -> str:
    return f"{question}\n\n{_lettered(task)}\n\n{_CHOICE_INSTRUCTION}" if task.choices else question


def _lettered(task: Task) -> str:
    return "\n".join(
        f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, task.choices, strict=False)
    )
