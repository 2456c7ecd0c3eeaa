import os

import pytest

from ownbench.providers import client
from tests.support.project import Project
from tests.support.server import ModelServer


@pytest.fixture(autouse=True)
def _no_real_services(monkeypatch):
    """No test can pick up the developer's keys, servers or store."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name.startswith(("OWNBENCH_", "OLLAMA_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF", 0.001)


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Project(root)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
