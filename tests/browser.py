"""These fixtures drive Chromium. A module of tests asks for them with `pytest_plugins`."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no browser: install Chromium, and put it on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page without a network. The test fails if a script throws an error."""
    errors = []
    with browser.new_context(offline=True) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors
