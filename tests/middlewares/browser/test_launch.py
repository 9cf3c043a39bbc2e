import pytest
from scrapy.settings import Settings

from rrspider import defaults
from rrspider.errors import ArgumentError
from rrspider.middlewares.browser import launch


def settings_with(**values):
    return defaults.completed(Settings({"RRSPIDER_BROWSER": "sh", **values}))


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setattr(launch, "find_spec", lambda name: object())


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(launch, "find_spec", lambda name: None)
    with pytest.raises(ArgumentError, match=r"pip install .*\[browser\]"):
        launch.enable_rendering(settings_with())


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"RRSPIDER_BROWSER": None}, "apt install chromium"),
        ({"RRSPIDER_BROWSER": "/no/such/browser"}, "is not a program"),
        ({"PLAYWRIGHT_CDP_URL": "ws://browser.example"}, "remove PLAYWRIGHT_CDP_URL"),
        ({"TWISTED_REACTOR": None}, "TWISTED_REACTOR"),
        ({"RRSPIDER_RENDER_SECONDS": 0}, "above 0"),
    ],
)
def test_what_cannot_work_is_refused(installed, monkeypatch, values, message):
    monkeypatch.setattr(launch.shutil, "which", {"sh": "/bin/sh"}.get)
    with pytest.raises(ArgumentError, match=message):
        launch.enable_rendering(settings_with(**values))


def test_a_users_launch_options_count_but_give_the_browser_no_network(installed):
    settings = settings_with(PLAYWRIGHT_LAUNCH_OPTIONS={"headless": False, "args": ["--lang=de"]})
    launch.enable_rendering(settings)
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    assert options["headless"] is False and options["args"][1:] == ["--lang=de", *launch.NO_NETWORK]


@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("linux", ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome"),
        ("linux", ".cache/ms-playwright/chromium_headless_shell-1200/chrome-linux/headless_shell"),
        ("darwin", "Library/Caches/ms-playwright/chromium-1200/chrome-mac-arm64/A B.app/Contents/MacOS/A B"),
        ("darwin", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
    ],
)
def test_a_browser_is_found_off_the_path(installed, monkeypatch, tmp_path, platform, program):
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    monkeypatch.setattr(launch.os, "environ", {"HOME": str(tmp_path)})
    monkeypatch.setattr(launch.sys, "platform", platform)
    monkeypatch.setattr(launch.shutil, "which", lambda path: path if path == str(tmp_path / program) else None)
    settings = settings_with(RRSPIDER_BROWSER=None)
    launch.enable_rendering(settings)
    assert settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")["executable_path"] == str(tmp_path / program)
