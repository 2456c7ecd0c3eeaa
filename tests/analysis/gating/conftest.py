import pytest

from tests.support.gating import App


@pytest.fixture
def app(project, server):
    return App(project, server)
