import pytest

from tests import driving


@pytest.fixture(scope="module")
def browser():
    with driving.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = driving.new_visitor(browser)
    yield page
    page.context.close()


@pytest.fixture(scope="module")
def dashboard():
    with driving.server() as address:
        yield address
