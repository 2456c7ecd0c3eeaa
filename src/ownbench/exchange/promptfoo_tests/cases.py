"""From a configuration's tests, defaults and scenarios to one case for each set of variables."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ownbench.errors import InputError
from ownbench.exchange.promptfoo_tests import rows
from ownbench.exchange.promptfoo_tests.losses import CannotCarry, Losses
from ownbench.exchange.promptfoo_tests.nunjucks import as_json
from ownbench.exchange.promptfoo_tests.references import (
    FILE,
    References,
    document,
    is_reference,
    listed,
    text,
)
from ownbench.suites.documents import DOCUMENT_FORMATS
from ownbench.tabular import format_of, read_table
from ownbench.validation import Section, as_data, place_of, require_mapping

_JOINED = ("vars", "options", "metadata")
_MOST_COMBINATIONS = 100_000
_DEEPEST = 10


@dataclass(frozen=True)
class Case:
    test: Section
    """With the defaults merged in."""
    written: dict[str, Any]
    """The variables, with any files still as references."""
    variables: dict[str, Any]


class Cases:
    def __init__(self, references: References, losses: Losses) -> None:
        self._references = references
        self._losses = losses

    def of(self, config: Section) -> Iterator[Case]:
        default = self._default(config)
        tests = list(self._tests(config.get("tests"), config.place_of("tests")))
        place = config.place_of("scenarios")
        for written in self._references.followed(config.get("scenarios"), place):
            scenario = require_mapping(written, "a scenario", place)
            own = list(self._tests(scenario.get("tests"), place)) or [Section(place)]
            shared = self._tests(scenario.get("config"), place)
            tests += [_merged(each, test) for each in shared for test in own]
        if not config.get("tests") and not config.get("scenarios"):
            tests = [Section(default.place)]
        for test in tests:
            alone = as_data(test.get("options") or {}).get("disableDefaultAsserts") is True
            whole = _merged(Section(default.place, default | {"assert": []}) if alone else default, test)
            with self._losses.noting(test.place, "the test"):
                for written in self._combinations(whole):
                    loaded = {name: self._loaded(value, test.place) for name, value in written.items()}
                    yield Case(whole, written, loaded)

    def _default(self, config: Section) -> Section:
        written, place = config.get("defaultTest") or {}, config.place_of("defaultTest")
        try:
            found = self._references.value(str(written), place) if is_reference(written) else written
            default = self._test(found, place)
        except CannotCarry as reason:
            raise InputError(f"defaultTest cannot be read, as {reason}. Write it out.", place) from None
        default.pop("description", None)
        return default

    def _tests(self, written: Any, place: str, depth: int = 0) -> Iterator[Section]:
        if depth > _DEEPEST:
            raise InputError("the test files name each other in a circle. Break it.", place)
        for item in listed(written):
            source = item.get("path") if isinstance(item, Mapping) else item
            what = "a file of tests" if isinstance(source, str) else "the test"
            with self._losses.noting(item.place if isinstance(item, Section) else place, what):
                if not isinstance(source, str):
                    yield self._test(item, place)
                    continue
                for path in self._references.paths(source, place):
                    self._references.also_beside(path)
                    yield from self._tests(tests_in(path), str(path), depth + 1)

    def _test(self, written: Any, place: str) -> Section:
        given = require_mapping(written, "a test", place)
        place = place_of(given, fallback=place)
        test = Section(place, {key: value for key, value in given.items() if value is not None})
        if "$ref" in test:
            raise CannotCarry('it is a "$ref" to another file')
        if isinstance(test.get("vars"), str | list):
            files = [path for each in listed(test["vars"]) for path in self._references.paths(each, place)]
            found = (require_mapping(document(path), "vars", str(path)) for path in files)
            test["vars"] = {name: value for each in found for name, value in each.items()}
        for key in _JOINED:
            require_mapping(test.get(key, {}), key, place)
        test["assert"] = self._references.followed(test.get("assert"), place)
        return test

    def _combinations(self, test: Section) -> Iterator[dict[str, Any]]:
        expands = not as_data(test["options"]).get("disableVarExpansion")
        choices = {}
        for name, value in as_data(test["vars"]).items():
            several = expands and isinstance(value, list) and value and isinstance(value[0], str)
            choices[name] = value if several else self._matching(value, test.place)
        if math.prod(map(len, choices.values())) > _MOST_COMBINATIONS:
            raise CannotCarry(f"its variables make over {_MOST_COMBINATIONS:,} combinations")
        return (dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values()))

    def _matching(self, value: Any, place: str) -> list[Any]:
        """A pattern stands for each file that it matches."""
        with contextlib.suppress(CannotCarry):
            if is_reference(value):
                return [f"{FILE}{path.absolute()}" for path in self._references.paths(value, place)]
        return [value]

    def _loaded(self, value: Any, place: str) -> Any:
        if not is_reference(value):
            return value.removesuffix("\n") if isinstance(value, str) else value
        try:
            path = self._references.paths(value, place)[0]
            return as_json(as_data(document(path))) if path.suffix in (".yaml", ".yml") else text(path)
        except CannotCarry as reason:
            return reason


def tests_in(path: Path) -> list[Any]:
    if format_of(path) in DOCUMENT_FORMATS:
        return listed(document(path))
    if format_of(path) in (".jsonl", ".ndjson"):
        lines = read_table(path, str(path))
        return [Section(row.place, {row.titles[key]: row[key] for key in row}) for row in lines]
    expected = [rows.EXPECTED, f"{rows.EXPECTED}1"]
    return list(map(rows.test_of, read_table(path, str(path), expected=expected)))


def _merged(shared: Section, own: Section) -> Section:
    joined: dict[str, Any] = {key: {**shared.get(key, {}), **own.get(key, {})} for key in _JOINED}
    joined["assert"] = [*shared.get("assert", ()), *own.get("assert", ())]
    return Section(own.place, shared | own | joined)
