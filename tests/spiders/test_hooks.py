"""A crawl whose guards can't hook into Scrapy does not start, and pages that are held do not stall one."""

import json

import pytest

from tests.harness.pages import product, shop


@pytest.mark.parametrize(
    ("handler", "missing"),
    [
        ("AnotherPool", "the address guard"),
        ("AnotherKey", "the address guard"),
        ("AnotherFactory", "the certificate check"),
        ("NoVerification", "the certificate check"),
    ],
)
def test_nothing_is_requested_without_a_hook(serve, shell, handler, missing):
    site = serve(shop(1))
    handlers = json.dumps({"http": f"tests.harness.changed_scrapy.{handler}"})
    (line,) = shell.crawl(site.url(), settings={"DOWNLOAD_HANDLERS": handlers}, status=1).stderr.splitlines()
    assert f"{missing} does not work with Scrapy" in line and not site.log


def test_pages_that_are_held_count_against_no_limit_on_responses(serve, shell):
    padding = f"<script>/*{'x' * 300_000}*/</script>"
    site = serve(shop(24) | {f"/p/{number}": product(number, head=padding) for number in range(1, 25)})
    log = shell.crawl(site.url(), settings={"LOG_LEVEL": "INFO"}).stderr
    assert len(shell.items()) == 25 and "bypass" not in log and "WARNING" not in log
