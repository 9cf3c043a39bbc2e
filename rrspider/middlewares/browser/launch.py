"""What `-a render` needs, and how Chromium is started. It can be imported without Playwright."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from rrspider.errors import ArgumentError

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
MAC_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
LINUX_INSTALLATIONS = ("/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge")
PLAYWRIGHT_BUILDS = (  # below the folder that `playwright install chromium` fills
    "chromium-*/chrome-linux*/chrome",
    "chromium-*/chrome-mac*/*.app/Contents/MacOS/*",
    "chromium_headless_shell-*/chrome-*/*headless?shell",
)
ASYNCIO_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
RENDERER = "rrspider.middlewares.browser.renderer.Renderer"
RENDERER_PLACE = (
    580  # responses reach it decompressed and with their cookies noted, and the HTTP cache holds plain ones
)
TABS = 4  # each takes about a core while its page loads

# Whatever gets past the interception of requests (a WebSocket, a prefetch, a popup, a redirect) must lead nowhere.
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # it holds for numeric addresses too
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the same, as the headless shell spells it
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def enable_rendering(settings: Settings) -> None:
    """Turn on browser rendering. Raises `ArgumentError` if something is missing."""
    _check(settings)
    given = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    options = {
        "chromium_sandbox": os.geteuid() != 0,  # as root, Chromium starts only without it
        "handle_sigint": False,  # Ctrl-C lets the open pages finish
        "handle_sigterm": False,
        **given,
        "executable_path": _program(settings["RRSPIDER_BROWSER"] or given.get("executable_path")),
        "args": ["--disable-gpu", *given.get("args", ()), *NO_NETWORK],
    }
    settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", options, "cmdline")
    settings.set("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT", TABS, "default")
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", load_object(RENDERER), RENDERER_PLACE)


def _check(settings: Settings) -> None:
    if find_spec("playwright") is None:
        raise ArgumentError('render needs the extra "browser": run pip install ".[browser]" in rrspider\'s folder')
    if sys.platform == "win32":
        raise ArgumentError("render does not work on Windows: use WSL")
    if settings["TWISTED_REACTOR"] != ASYNCIO_REACTOR or not settings.getbool("TWISTED_REACTOR_ENABLED"):
        raise ArgumentError(f"render needs Scrapy's usual TWISTED_REACTOR, {ASYNCIO_REACTOR}")
    for name in ("PLAYWRIGHT_CDP_URL", "PLAYWRIGHT_CONNECT_URL", "PLAYWRIGHT_BROWSER_PROVIDER"):
        if settings[name]:
            raise ArgumentError(f"render starts its own Chromium, to keep it off the network: remove {name}")
    if settings["PLAYWRIGHT_BROWSER_TYPE"] not in (None, "chromium"):
        raise ArgumentError("render works with Chromium only: remove PLAYWRIGHT_BROWSER_TYPE")
    if settings.getfloat("RRSPIDER_RENDER_SECONDS") <= 0:
        raise ArgumentError("the setting RRSPIDER_RENDER_SECONDS must be above 0")


def _program(named: str | None) -> str:
    path = next(filter(None, map(shutil.which, [named] if named else _usual_programs())), None)
    if path is None and named:
        raise ArgumentError(f"the browser {named!r} (RRSPIDER_BROWSER) is not a program")
    if path is None:
        advice = "run playwright install chromium or apt install chromium, or name it in RRSPIDER_BROWSER"
        raise ArgumentError(f"render needs Chromium, Chrome or Edge: {advice}")
    return path


def _usual_programs() -> Iterator[str]:
    """Yield where a browser may be: on PATH, among Playwright's own (the newest first), or as an application."""
    yield from PROGRAMS
    for pattern in PLAYWRIGHT_BUILDS:
        yield from sorted(
            map(str, _playwright_folder().glob(pattern)), key=lambda path: (len(path), path), reverse=True
        )
    for folder in ("/Applications", os.path.expanduser("~/Applications")):
        yield from (f"{folder}/{name}.app/Contents/MacOS/{name}" for name in MAC_APPLICATIONS)
    yield from LINUX_INSTALLATIONS


def _playwright_folder() -> Path:
    named = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if named == "0" and (package := find_spec("playwright")) and package.origin:
        return Path(package.origin).parent / "driver" / "package" / ".local-browsers"
    caches = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(named or os.path.expanduser(f"{caches}/ms-playwright"))
