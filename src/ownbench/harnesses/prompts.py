"""What a configuration is shown of a task, and the key under which its trials are reused."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from ownbench.errors import InputError
from ownbench.harnesses.baselines import known_solution
from ownbench.records import Config, Message, Prompt, Task, digest
from ownbench.templates import template
from ownbench.validation import as_text

_CHOICE_INSTRUCTION = 'End your reply with "Answer: " and the letter of your choice.'


def prompt_for(task: Task, config: Config) -> Prompt:
    """Changing what this returns for existing tasks would cut users off from trials they have paid for."""
    if task.system is not None:
        system: str | None = f"{config.system}\n\n{task.system}" if config.system else task.system
    else:
        system = task.suite_system if config.system is None else config.system
    return Prompt(
        (*task.history, Message("user", _question(task, config.template))),
        task.max_tokens or config.max_tokens or max(1, round(config.tokens_per_point * task.points)),
        system or None,
        task.timeout or config.timeout,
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


def _what_matters(task: Task, config: Config) -> object:
    prompt = prompt_for(task, config)
    if config.harness == "reference":
        return prompt, known_solution(task)
    return (prompt, task.metadata) if config.harness == "function" else prompt


def _question(task: Task, source: str | None) -> str:
    choices = "\n".join(f"{ascii_uppercase[at]}. {choice}" for at, choice in enumerate(task.choices))
    asked = f"{task.prompt}\n\n{choices}\n\n{_CHOICE_INSTRUCTION}" if choices else task.prompt
    if source is None:
        return asked
    wrapper = template(source)
    # The answer key is not among these, so no template can show it to the model.
    values = dict.fromkeys(
        ("prompt", "question", "input"), task.prompt if "choices" in wrapper.names else asked
    )
    values |= {"id": task.id, "category": task.category or "", "title": task.title or "", "choices": choices}
    values |= {name: as_text(value) for name, value in (task.metadata or {}).items()}
    try:
        return wrapper.fill(values)
    except InputError as error:
        raise error.at(task.place) from None
