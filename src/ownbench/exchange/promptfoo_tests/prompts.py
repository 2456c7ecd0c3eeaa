"""promptfoo's prompts, filled in for a task or rewritten as a configuration's template."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ownbench.errors import InputError
from ownbench.exchange.promptfoo_tests.losses import CannotCarry, Losses
from ownbench.exchange.promptfoo_tests.nunjucks import PLACEHOLDER, evaluate, render, simple
from ownbench.exchange.promptfoo_tests.references import References, document, listed, text
from ownbench.records import Message
from ownbench.suites.documents import parse_yaml
from ownbench.suites.fields import conversation_of
from ownbench.tabular import format_of
from ownbench.validation import Section, as_data, as_text, convert

AFFIXES = {"prefix": "test_prefix", "suffix": "test_suffix"}
"""The columns for what a test puts around each prompt."""

_PATH = re.compile(r"(?:file|langfuse|portkey|helicone)://|exec:|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|py|js)$")
_SEPARATOR = re.compile(r"^[ \t]*---[ \t]*$", re.M)


@dataclass(frozen=True)
class Prompt:
    label: str
    turns: tuple[Message, ...]
    place: str
    is_chat: bool = False

    @property
    def system(self) -> str | None:
        """A system turn that is the same for every test."""
        first = self.turns[0]
        return first.content if first.role == "system" and not PLACEHOLDER.search(first.content) else None

    @property
    def is_template(self) -> bool:
        """Whether a configuration can hold it."""
        alone = len(self.turns) == 1 + (self.system is not None)
        return alone and bool(PLACEHOLDER.search(self.turns[-1].content))

    def filled(self, variables: Mapping[str, Any], options: Mapping[str, Any]) -> tuple[Message, ...]:
        prefix, suffix = (as_text(options.get(key) or "") for key in AFFIXES)
        if self.is_chat:
            if prefix or suffix:
                raise CannotCarry("it puts a prefix or suffix around a chat prompt")
            return tuple(Message(turn.role, render(turn.content, variables)) for turn in self.turns)
        whole = render(prefix + self.turns[0].content + suffix, variables)
        return _conversation(whole) or (Message("user", whole),)

    def template(self) -> str:
        return PLACEHOLDER.sub(lambda found: f"{{{{{column(found[1])}}}}}", self.turns[-1].content)

    def columns(self, variables: Mapping[str, Any]) -> dict[str, str]:
        """What `template` needs of a task."""
        return {
            column(each): evaluate(each, variables) for each in PLACEHOLDER.findall(self.turns[-1].content)
        }


def column(expression: str) -> str:
    """In a template, {{prompt}} always means the task's whole prompt."""
    name = "_".join(re.findall(r"\w+", expression.casefold()))
    return "prompt_var" if name == "prompt" else name


def read_prompts(config: Section, references: References, losses: Losses) -> list[Prompt]:
    written, place = config.get("prompts"), config.place_of("prompts")
    if isinstance(written, Mapping):
        written = [{"id": path, "label": label} for path, label in written.items()]
    prompts: list[Prompt] = []
    for number, entry in enumerate(listed(written), 1):
        keys = entry if isinstance(entry, Mapping) else {"raw": entry}
        source = convert(str, keys.get("raw") or keys.get("id"), "a prompt", place)
        if keys.get("config"):
            losses.add(place, f"the config of prompt {number}", "such settings belong to a configuration")
        with losses.noting(place, f"prompt {number}"):
            for label, each in _sources(source, references, place):
                with losses.noting(place, f"prompt {label or number}"):
                    prompts.append(_prompt(as_text(keys.get("label") or label or f"p{number}"), each, place))
    return prompts


def _sources(written: str, references: References, place: str) -> Iterator[tuple[str, str]]:
    if not _PATH.match(written):
        yield "", written
        return
    for path in references.paths(written, place):
        parts = _in_file(path)
        for number, part in enumerate(parts, 1):
            yield f"{path.stem}-{number}" if len(parts) > 1 else path.stem, part


def _in_file(path: Path) -> list[str]:
    match format_of(path):
        case ".txt":
            return [part.strip() for part in _SEPARATOR.split(text(path)) if part.strip()]
        case ".jsonl":
            return [line for line in text(path).split("\n") if line.strip()]
        case ".yaml" | ".yml":
            return [json.dumps(as_data(document(path)))]
        case ".csv":
            raise CannotCarry("it is a spreadsheet of prompts; list them in the configuration")
    return [text(path, trimmed=False)]


def _prompt(label: str, source: str, place: str) -> Prompt:
    try:
        json.loads(source)
    except (ValueError, RecursionError):
        turns = None  # it may yet be a conversation, once it is filled in
    else:
        turns = _conversation(source)
    if not turns:
        return Prompt(label, (Message("user", simple(source)),), place)
    if any(turn.content.startswith("file://") for turn in turns):
        raise CannotCarry("one of its messages is a file; put the text in the prompt")
    return Prompt(label, tuple(Message(turn.role, simple(turn.content)) for turn in turns), place, True)


def _conversation(whole: str) -> tuple[Message, ...] | None:
    """promptfoo sends a list of messages, in JSON or YAML, as those messages."""
    if not re.match(r'\s*(?:- role:|\[\s*\{\s*"(?:role|content)")', whole):
        return None
    try:
        found = json.loads(whole) if whole.lstrip()[0] == "[" else parse_yaml(whole, "")[0]
        conversation_of(found, None, "")
    except (ValueError, RecursionError, InputError):
        raise CannotCarry("its messages are not plain text turns that end with the user's") from None
    turns: tuple[Message, ...] = convert(tuple[Message, ...], found, "messages", "")
    return turns
