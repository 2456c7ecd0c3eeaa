"""pytest. Under xdist the controller hears of every test, and its workers are nested runs."""

from __future__ import annotations

from typing import Any

from .report import Report, claim


def install(config_module: Any) -> None:
    manager = config_module.PytestPluginManager
    initialise = manager.__init__

    def initialise_with_plugin(self: Any) -> None:
        initialise(self)
        self.register(_Plugin())

    manager.__init__ = initialise_with_plugin


class _Plugin:
    _report: Report | None = None

    def pytest_configure(self, config: Any) -> None:
        self._root = getattr(config, "rootpath", None) or config.rootdir
        self._report = claim()

    def pytest_unconfigure(self) -> None:
        if self._report:
            self._report.close()
            self._report = None

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._add(report.outcome, report.nodeid.partition("::")[0])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._add("started", nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._add("failed", report.nodeid)
        elif report.skipped or hasattr(report, "wasxfail"):
            self._add("skipped", report.nodeid)
        elif report.passed and report.when == "call":
            self._add("passed", report.nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._add("ended", nodeid)

    def _add(self, event: str, nodeid: str) -> None:
        path, _, test = nodeid.partition("::")
        if self._report:
            self._report.add(event, f"{self._root}/{path or '.'}", test)
