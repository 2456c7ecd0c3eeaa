"""Reading JUnit XML."""

from collections.abc import Mapping
from xml.parsers import expat

from ownbench.graders.golden.runners.results import Outcome, Status

_MARKS: dict[str, Status] = {"failure": "failed", "error": "failed", "skipped": "skipped"}
_NOT_RUN = {"notrun", "disabled", "skipped"}


def outcomes(content: bytes) -> list[Outcome]:
    """Nothing, unless the whole file is sound. No runner declares entities, and they can fill the memory."""
    reader, parser = _Reader(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError):
        return []
    return reader.found


def _refuse(*declaration: object) -> None:
    raise ValueError("a report declares nothing")


class _Reader:
    def __init__(self) -> None:
        self.found: list[Outcome] = []
        self._suites: list[Mapping[str, str]] = [{}]
        self._in_case = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "testsuite":
            self._suites.append(attributes)
        elif tag == "testcase":
            self.found.append(_case(attributes, self._suites[-1]))
            self._in_case = True
        elif tag in _MARKS and self._in_case and self.found[-1].status != "failed":
            self.found[-1] = self.found[-1]._replace(status=_MARKS[tag])

    def end(self, tag: str) -> None:
        if tag == "testsuite":
            self._suites.pop()
        elif tag == "testcase":
            self._in_case = False


def _case(case: Mapping[str, str], suite: Mapping[str, str]) -> Outcome:
    group, name = case.get("classname") or suite.get("name") or "tests", case.get("name") or "unnamed"
    status: Status = "skipped" if case.get("status") in _NOT_RUN else "passed"
    file = case.get("file") or suite.get("file") or group
    return Outcome(status, file, name if file == group else f"{group}::{name}")
