"""Real browsers. Import the fixture: `from tests.browser import page  # noqa: F401`."""

from contextlib import contextmanager

import pytest

from tests.programs import program

_FIREFOX = {
    "channel": "moz-firefox",  # an ordinary one, driven by WebDriver BiDi
    # Starting processes and drawing frames are much of its cost.
    "firefox_user_prefs": {
        "fission.autostart": False,
        "dom.ipc.processCount": 1,
        "dom.ipc.keepProcessesAlive.web": 1,
        "dom.ipc.processPrelaunch.enabled": False,
        "browser.newtab.preload": False,
        "ui.prefersReducedMotion": 1,
        "layout.frame_rate": 20,
    },
}
BROWSERS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), {}),
    "firefox": (("firefox-esr", "firefox"), _FIREFOX),
}


@contextmanager
def launched(name):
    """Keep it for one module at most: playwright's event loop upsets Dask."""
    programs, options = BROWSERS[name]
    executable = program(*programs)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=executable, **options)
        yield browser
        browser.close()


@contextmanager
def new_page(browser, **options):
    """A playwright page with no cookies. The test fails if a script on it throws."""
    with browser.new_context(**options) as context:
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


@pytest.fixture
def page():
    with launched("chromium") as browser, new_page(browser) as tab:
        yield tab
