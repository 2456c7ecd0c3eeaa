import pytest

from tests.support.browser import chromium, serving


@pytest.fixture(scope="module")
def one_chromium():
    with chromium() as running:
        yield running


@pytest.fixture
def browser(one_chromium):
    """The test fails if a page logs an error or asks anything of another site."""
    yield one_chromium
    one_chromium.close_tabs()
    complaints, one_chromium.complaints = one_chromium.complaints, []
    assert complaints == []


@pytest.fixture
def site(project):
    with serving() as address:
        yield address
