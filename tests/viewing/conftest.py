import os
import shutil

import pytest

from rummy_agents._cli import main

QUIET_BROWSER = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


@pytest.fixture(autouse=True)
def no_display(monkeypatch, tmp_path):
    """No test opens a window, a browser of the desktop, or a file in the checkout."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rummy(capsys):
    """Runs a command, and gives its exit status, output and errors."""

    def run(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([os.fspath(word) for word in words])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def refusal(rummy):
    """Runs a command that must be refused, and gives its one line."""

    def run(*words):
        status, output, errors = rummy(*words)
        assert (status, output, errors.count("\n")) == (2, "", 1), errors
        return errors

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=next(found, None), args=QUIET_BROWSER)
        yield chromium
        chromium.close()


@pytest.fixture(params=[(1280, 760), (360, 740)], ids=["desktop", "phone"])
def page(browser, request):
    """A tab that must end without one message in its console."""
    width, height = request.param
    context = browser.new_context(viewport={"width": width, "height": height})
    page, messages = context.new_page(), []
    page.set_default_timeout(120_000)
    context.on("console", lambda message: messages.append(message.text))
    context.on("weberror", lambda error: messages.append(error.error))
    yield page
    context.close()
    assert messages == []
