import shutil

import pytest

from command_line import empty_folder, own_module, refusal, rummy  # noqa: F401

QUIET_BROWSER = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    """No test opens a window, or a browser of the desktop."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=next(found, None), args=QUIET_BROWSER)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tab(browser):
    """A module's tests share it, since a new one costs more than most of them do."""
    context, messages = browser.new_context(), []
    context.set_default_timeout(60_000)
    context.on("console", lambda message: messages.append(message.text))
    context.on("weberror", lambda error: messages.append(error.error))
    return context.new_page(), messages


@pytest.fixture
def page(tab):
    """An empty page of a desktop's size, which must end without one message in its console."""
    page, messages = tab
    messages.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(reduced_motion="reduce")
    yield page
    page.goto("about:blank")
    assert messages == []
