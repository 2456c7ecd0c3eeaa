"""From a task's fields, as they were written, to a checked `Task`."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ownbench.errors import InputError
from ownbench.graders import GRADERS, Grader, usual_grader
from ownbench.records import Grading, Message, Task, digest, path_digest
from ownbench.suites.project import Project
from ownbench.templates import template
from ownbench.text import column_key
from ownbench.validation import (
    Section,
    as_data,
    as_text,
    build,
    convert,
    fields_of,
    place_of,
    reject_unknown,
    require_mapping,
)

ALIASES = {"question": "prompt", "input": "prompt", "expected": "answer", "target": "answer"}
_AS_WRITTEN = (
    "choices",
    "system",
    "reference",
    "points",
    "pass_threshold",
    "must_pass",
    "max_tokens",
    "timeout",
    "title",
    "category",
    "difficulty",
    "tags",
    "human_minutes",
    "notes",
)
KEYS = ("id", "prompt", "messages", "answer", "grader", *_AS_WRITTEN, "metadata")


def canonical(written: Mapping[str, Any], place: str) -> Section:
    """A task from a document, under its fields' own names. An unknown key is an error."""
    reject_unknown(written, (*KEYS, *ALIASES), "", place)
    fields = Section(place_of(written, fallback=place))
    for key, value in written.items():
        field = ALIASES.get(key, key)
        if field in fields:
            raise InputError(
                f'"{key}" gives the {field} a second time. Keep one.', place_of(written, key, place)
            )
        if value is not None:
            fields[field], fields.places[field] = value, place_of(written, key, place)
    return fields


class TaskMaker:
    """Makes the tasks of one file, which share its defaults."""

    def __init__(
        self, project: Project, folder: Path, defaults: Section, source: str | None, prompt_from_columns: bool
    ) -> None:
        self.files: dict[Path, str] = {}
        """The hash of each file that a grader names."""
        self._project = project
        self._folder = folder
        self._defaults = defaults
        self._template = source
        self._prompt_from_columns = prompt_from_columns
        self._gradings: dict[str, tuple[Grading, Grader, str]] = {}

    def make(self, own: Section) -> Task:
        try:
            return self._make(own)
        except InputError as error:
            raise error.at(own.place) from None

    def _make(self, own: Section) -> Task:
        def given(key: str) -> tuple[Any, str]:
            source = own if key in own else self._defaults
            return source.get(key), place_of(source, key)

        types = fields_of(Task)
        values: dict[str, Any] = {}
        for key in (*self._defaults, *own):
            if key in _AS_WRITTEN:
                value, place = given(key)
                values[key] = convert(types[key].type, value, key, place)
        if "system" in values and "system" not in own:
            values["suite_system"] = values.pop("system")
        if "metadata" in own:
            metadata = require_mapping(own["metadata"], "metadata", place_of(own, "metadata"))
            values["metadata"] = {column_key(str(name)): as_data(value) for name, value in metadata.items()}
        values |= self._conversation(own, values)

        spec, spec_place = given("grader")
        answer, answer_place = given("answer")
        spec = "json" if spec is None and isinstance(answer, Mapping) else spec
        grading = None if spec is None else self._grading(spec, spec_place)
        answers = _answers(answer, grading[0].kind if grading else None, answer_place)
        if grading is None:
            grading = self._grading(usual_grader(answers, values.get("choices", ())), own.place)
        shared, grader, grading_hash = grading

        shown = [values["prompt"], *filter(None, map(values.get, ("history", "choices", "system")))]
        identity = convert(str, own["id"], "id", own.place).strip() if "id" in own else ""
        task = Task(
            id=identity or digest(shown)[:12],
            grading=shared,
            judged=grader.judged,
            answers=answers,
            place=own.place,
            **values,
        )
        _check(grader, task)
        return msgspec.structs.replace(task, grade_key=digest((grading_hash, grader.inputs(task))))

    def _conversation(self, own: Section, values: Mapping[str, Any]) -> dict[str, Any]:
        prompt, messages = own.get("prompt"), own.get("messages")
        if isinstance(prompt, list) and messages is None:
            prompt, messages = None, prompt
        if prompt is not None:
            prompt = convert(str, prompt, "prompt", place_of(own, "prompt"))
        found: dict[str, Any] = {}
        if messages is not None:
            found = _turns(messages, prompt, place_of(own, "messages"))
            prompt = found["prompt"]
        if self._template or (prompt is None and self._prompt_from_columns):
            prompt = self._from_columns(own, prompt, values)
        if not (prompt or "").strip():
            hint = _or_a_column("prompt", values.get("metadata"))
            raise InputError(f'this task has no prompt. Give it a "prompt"{hint}.')
        return found | {"prompt": prompt}

    def _from_columns(self, own: Section, prompt: str | None, values: Mapping[str, Any]) -> str:
        columns = {
            column_key(str(name)): "" if value is None else as_text(value)
            for name, value in own.get("metadata", {}).items()
        }
        if not self._template:
            return "\n".join(f"{name}: {value}" for name, value in columns.items())
        columns |= {key: as_text(own[key]) for key in ("id", "title", "category") if key in own}
        if prompt is not None:
            columns |= dict.fromkeys(("prompt", "question", "input"), prompt)
        return template(self._template).fill(columns)

    def _grading(self, spec: Any, place: str) -> tuple[Grading, Grader, str]:
        """The grading, its grader, and a hash of its options and files."""
        key = repr(spec)
        if key not in self._gradings:
            kind, grader = _grader(spec, place)
            paths = {
                written: self._project.locate(written, self._folder, place) for written in grader.files()
            }
            self.files |= {path: path_digest(path) for path in paths.values()}
            options = msgspec.to_builtins(grader) or None
            grading = Grading(kind, options, {written: str(path) for written, path in paths.items()} or None)
            self._gradings[key] = (
                grading,
                grader,
                digest((kind, options, [self.files[p] for p in paths.values()])),
            )
        return self._gradings[key]


def _grader(spec: Any, place: str) -> tuple[str, Grader]:
    if isinstance(spec, str):
        spec = {spec.strip().lower(): None}
    if not isinstance(spec, Mapping) or len(spec) != 1:
        raise InputError(
            "write the grader as a name, or as one name with options: {number: {tolerance: 1}}.", place
        )
    ((kind, options),) = spec.items()
    try:
        grader = GRADERS[kind]
    except InputError as error:
        raise error.at(place) from None
    if isinstance(options, str) and grader.shorthand:
        options = {grader.shorthand: options}
    return kind, build(grader, {} if options is None else options, kind, place)


def _answers(answer: Any, kind: str | None, place: str) -> tuple[str, ...]:
    if answer is None:
        return ()
    if kind == "json" or isinstance(answer, Mapping):
        return (as_text(answer),)
    if isinstance(answer, str) and answer.startswith('["') and kind not in ("regex", "script", "function"):
        with contextlib.suppress(ValueError):  # how a table's cell lists several
            answer = json.loads(answer)
    listed: tuple[str, ...] = convert(tuple[str, ...], answer, "answer", place)
    return tuple(each.strip() for each in listed if each.strip())


def _turns(messages: Any, prompt: str | None, place: str) -> dict[str, Any]:
    turns: list[Message] = list(convert(tuple[Message, ...], messages, "messages", place))
    found = {"system": turns.pop(0).content} if turns and turns[0].role == "system" else {}
    if prompt is not None:
        turns.append(Message("user", prompt))
    if any(turn.role == "system" for turn in turns):
        raise InputError("only the first message can be a system message. Move it there.", place)
    if not turns or turns[-1].role != "user":
        raise InputError("the last message must be the user's. Put the expected reply under answer.", place)
    return found | {"history": tuple(turns[:-1]), "prompt": turns[-1].content}


def _check(grader: Grader, task: Task) -> None:
    try:
        grader.check(task)
    except InputError as error:
        if task.answers or not task.metadata or "no answer" not in error.problem:
            raise
        raise InputError(f"{error.problem[:-1]}{_or_a_column('answer', task.metadata)}.") from None


def _or_a_column(field: str, metadata: Mapping[str, Any] | None) -> str:
    return (
        f", or name its column with --column {field}=NAME (there are: {', '.join(metadata)})"
        if metadata
        else ""
    )
