"""From a task's fields, as they were written, to a checked `Task`."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from ownbench.errors import InputError
from ownbench.graders import GRADERS, Golden, Grader, usual_grader
from ownbench.records import Grading, Message, Task, digest
from ownbench.suites import golden
from ownbench.suites.project import Project
from ownbench.tabular import json_decoder, keyed_row
from ownbench.templates import PROMPT_NAMES, listing, template
from ownbench.text import excerpt
from ownbench.validation import (
    Bare,
    Section,
    as_cell,
    as_data,
    as_text,
    build,
    convert,
    convert_field,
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
DOCUMENT_KEYS = (*KEYS, "date", *golden.KEYS, *ALIASES)
"""In a table, the further ones are too common as columns to mean more than metadata."""
_LABELS = ("id", "title", "category", "difficulty")
_decode = json_decoder().decode


def json_list(cell: str) -> list[Any] | None:
    """The list that a cell holds as JSON, if it does."""
    try:
        return _decode(cell) if cell.startswith("[") else None
    except (ValueError, RecursionError, InputError):
        return None


def split_tags(text: str) -> list[str]:
    listed = json_list(text)
    tags = re.split("[,;|]", text) if listed is None else [as_cell(tag) for tag in listed]
    return [tag.strip() for tag in tags if tag.strip()]


def canonical(written: Mapping[str, Any], place: str) -> Section:
    """A task from a document, under its fields' own names. An unknown key is an error."""
    reject_unknown(written, DOCUMENT_KEYS, "", place)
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
        self._shared = _plain_fields(defaults)
        if "system" in self._shared:
            self._shared["suite_system"] = self._shared.pop("system")
        self._template = source
        self._prompt_from_columns = prompt_from_columns
        self._gradings: dict[str, tuple[Grading, Grader, str]] = {}

    def make(self, own: Section) -> Task:
        try:
            return self._make(own)
        except InputError as error:
            raise error.at(own.place) from None
        except RecursionError:
            raise InputError("is nested too deeply. Flatten it.", own.place) from None

    def _make(self, own: Section) -> Task:
        values = self._shared | _plain_fields(own)
        if "metadata" in own:
            values["metadata"] = _metadata(own["metadata"], own.place_of("metadata")) or None
        values |= self._conversation(own, values)

        spec, spec_place = self._given(own, "grader")
        answer, answer_place = self._given(own, "answer")
        if in_repository := golden.fields_of_task(own, self._defaults):
            values["workspace"] = golden.workspace(self._project, in_repository, self._folder)
            values["rubric"] = golden.rubric(in_repository)
            spec, spec_place = golden.grader_spec(in_repository, values.get("category"), spec, spec_place)
        spec = "json" if spec is None and isinstance(answer, Mapping) else spec
        grading = None if spec is None else self._grading(spec, spec_place)
        answers = _answers(answer, grading[0].kind if grading else None, answer_place)
        if grading is None:
            grading = self._grading(usual_grader(answers, values.get("choices", ())), own.place)
        shared, grader, grading_hash = grading

        if in_repository:
            private = [
                *map(Path, (shared.files or {}).values()),
                self._project.root / own.place.rpartition(":")[0],
            ]
            values["workspace"] = golden.without_answers(values["workspace"], self._project, private)
        values["id"] = values.get("id") or _default_id(values)
        task = Task(
            grading=shared,
            judged=grader.judged,
            answers=answers,
            place=own.place,
            **values,
        )
        _check(grader, task)
        task = grader.completed(task)
        return msgspec.structs.replace(task, grade_key=digest((grading_hash, grader.inputs(task))))

    def _given(self, own: Section, key: str) -> tuple[Any, str]:
        source = own if key in own else self._defaults
        return source.get(key), source.place_of(key)

    def _conversation(self, own: Section, values: Mapping[str, Any]) -> dict[str, Any]:
        prompt, messages = own.get("prompt"), own.get("messages")
        if isinstance(prompt, list) and messages is None:
            prompt, messages = None, prompt
        if prompt is not None:
            prompt = convert(str, prompt, "prompt", own.place_of("prompt"))
        found: dict[str, Any] = {}
        if messages is not None:
            found = _turns(messages, prompt, own.place_of("messages"))
            if "system" in found and "system" in own:
                raise InputError(
                    "the system prompt is given here and in messages. Keep one.", own.place_of("system")
                )
            prompt = found["prompt"]
        if prompt is not None and not prompt.strip():
            raise InputError("this task has no prompt, only blank text. Write one.")
        if self._template or (prompt is None and self._prompt_from_columns):
            prompt = self._from_columns(prompt, values)
        if not prompt:
            hint = _or_a_column("prompt", values.get("metadata"))
            header = " A table needs a header row." if hint else ""
            raise InputError(f'this task has no prompt. Give it a "prompt"{hint}.{header}')
        found["prompt"] = prompt
        return found

    def _from_columns(self, prompt: str | None, values: Mapping[str, Any]) -> str:
        columns = {name: as_cell(value) for name, value in (values.get("metadata") or {}).items()}
        if not self._template:
            return listing(columns)
        columns = {key: values.get(key) or "" for key in ("id", "title", "category")} | columns
        if prompt is not None:
            columns = dict.fromkeys(PROMPT_NAMES, prompt) | columns | {"prompt": prompt}
        return template(self._template).ask(columns)

    def _grading(self, spec: Any, place: str) -> tuple[Grading, Grader, str]:
        """The grading, its grader, and a hash of its options and files."""
        key = repr(spec)
        if key not in self._gradings:
            kind, grader = _grader(spec, place)
            paths = {
                written: self._project.locate(written, self._folder, place) for written in grader.files()
            }
            self.files |= {path: self._project.digest_of(path) for path in paths.values()}
            options = msgspec.to_builtins(grader) or None
            grading = Grading(kind, options, {written: str(path) for written, path in paths.items()} or None)
            self._gradings[key] = (
                grading,
                grader,
                digest((kind, options, [self.files[p] for p in paths.values()])),
            )
        return self._gradings[key]


def _plain_fields(fields: Section) -> dict[str, Any]:
    """Those that become a task's fields with no more than a change of type."""
    values: dict[str, Any] = {}
    for key, value in fields.items():
        if key in _LABELS:
            values[key] = convert(str, value, key, fields.place_of(key)).strip() or None
        elif key == "date":
            values[key] = _date(convert(str, value, key, fields.place_of(key)), fields.place_of(key))
        elif key in _AS_WRITTEN:
            listed = split_tags(value) if key == "tags" and isinstance(value, str) else value
            values[key] = convert_field(fields_of(Task)[key], listed, key, fields.place_of(key))
    if not all(map(str.strip, values.get("choices") or ())):
        raise InputError("one of the choices is empty. Fill it in.", fields.place_of("choices"))
    return values


def _date(written: str, place: str) -> str:
    try:
        return date.fromisoformat(written.strip()).isoformat()
    except ValueError:
        raise InputError(f'write the date "{excerpt(written)}" as YYYY-MM-DD.', place) from None


def _metadata(written: Any, place: str) -> dict[str, Any]:
    values = require_mapping(written, "metadata", place)
    return {name: _as_typed(value) for name, value in keyed_row(values, place).items()}


def _as_typed(value: Any) -> Any:
    """A template shows what was typed, so 1.10 cannot become the number 1.1."""
    data = as_data(value)
    respelt = isinstance(value, Bare) and not isinstance(data, bool) and str(data) != value
    return str(value) if respelt else data


def _default_id(values: Mapping[str, Any]) -> str:
    shown = [values["prompt"], *filter(None, map(values.get, ("history", "choices", "system")))]
    start = [values["workspace"].tree] if "workspace" in values else []
    return digest(shown + start)[:12]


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
    under = "grading" if issubclass(grader, Golden) else kind
    return kind, build(grader, {} if options is None else options, under, place)


def _answers(answer: Any, kind: str | None, place: str) -> tuple[str, ...]:
    if answer is None:
        return ()
    if kind == "json" or isinstance(answer, Mapping):
        return (as_text(answer),)
    if isinstance(answer, str) and answer.startswith('["') and kind not in ("regex", "script", "function"):
        answer = json_list(answer) or answer  # how a table's cell lists several
    items = answer if isinstance(answer, list | tuple) else [answer]
    listed = [text for item in items if (text := convert(str, item, "answer", place)).strip()]
    return tuple(listed if kind and GRADERS[kind].verbatim else map(str.strip, listed))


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
    if not metadata:
        return ""
    return f", or name its column with --column {field}=NAME (there are: {excerpt(', '.join(metadata), 200)})"
