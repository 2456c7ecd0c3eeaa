"""unittest, and whatever runs its suites, such as Django."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .report import Report, claim

# unittest leaves the frames of modules with this name out of its tracebacks.
__unittest = True

_EVENTS = {
    "startTest": "started",
    "stopTest": "ended",
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addError": "failed",
    "addFailure": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
}


def install(suite_module: Any) -> None:
    run = suite_module.TestSuite.run

    def run_and_report(suite: Any, result: Any, *more: Any, **options: Any) -> Any:
        report = claim()
        if not report:
            return run(suite, result, *more, **options)
        listener = _Listener(report, suite)
        methods = {name: getattr(result, name) for name in _EVENTS if hasattr(result, name)}
        for name, method in methods.items():
            setattr(result, name, listener.around(name, method))
        try:
            return run(suite, result, *more, **options)
        finally:
            for name, method in methods.items():
                setattr(result, name, method)
            report.close()

    suite_module.TestSuite.run = run_and_report


class _Listener:
    def __init__(self, report: Report, suite: Any) -> None:
        self._report = report
        # Named now, before a test can change the folder or unload a module.
        self._names = {test.id(): _name(test) for test in _tests(suite)}

    def around(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def heard(test: Any, *details: Any, **options: Any) -> Any:
            if not (name == "addSubTest" and details[-1:] == (None,)):
                for path, title in self._concerned(test):
                    self._report.add(_EVENTS[name], path, title)
            return method(test, *details, **options)

        return heard

    def _concerned(self, test: Any) -> list[tuple[str, str]]:
        """A subtest stands for its test, and "setUpClass (shop.Cart)" for every test that it serves."""
        kind = type(test).__name__
        if kind == "_ErrorHolder":
            prefix = test.id().partition("(")[2].rstrip(")") + "."
            return [name for key, name in self._names.items() if key.startswith(prefix)]
        test = test.test_case if kind == "_SubTest" else test
        return [self._names.get(test.id()) or _name(test)]


def _tests(suite: Any) -> Iterator[Any]:
    if isinstance(suite, Iterable):
        for each in suite:
            yield from _tests(each)
    elif hasattr(suite, "id"):
        yield suite


def _name(test: Any) -> tuple[str, str]:
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        return _unloaded_file(test), ""
    if kind.__module__ == "doctest":
        return test._dt_test.filename or "doctest", test.id()
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    title = test.id().replace(f"{kind.__module__}.{kind.__qualname__}.", f"{kind.__qualname__}::", 1)
    return str(Path(file).absolute()) if file else kind.__module__, title


def _unloaded_file(test: Any) -> str:
    """The loader gives a module's name or only its last part, and a traceback if the import failed."""
    tail = "/" + test._testMethodName.replace(".", "/")
    traced = re.findall(r'File "(.+?)"', str(getattr(test, "_exception", "")))
    for path in (*traced, *(f"{folder or '.'}{tail}.py" for folder in sys.path)):
        if path.endswith((f"{tail}.py", f"{tail}/__init__.py")) and Path(path).is_file():
            return str(Path(path).absolute())
    return str(test._testMethodName)
