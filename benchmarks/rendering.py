"""Compares the cost of a rendered page with that of plain Playwright, on pages that a script draws from JSON.

python benchmarks/rendering.py [PAGES]
"""

import asyncio
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from playwright.async_api import async_playwright

TABS = 4
SHELL = """<!doctype html><html><head><title>Depot</title></head><body><main></main><script>
fetch("/api" + location.pathname).then((answer) => answer.json()).then((one) => {
  document.querySelector("main").innerHTML = `<h1>${one.title}</h1><b>$${one.price}</b><p>${one.text}</p>`;
});</script>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        number, is_data = self.path.rpartition("/")[2], self.path.startswith("/api/")
        data = {"title": f"Part {number}", "price": f"{number}.50", "text": f"It fits size {number}. " * 12}
        self.send_response(200 if number.isdigit() else 404)
        self.send_header("Content-Type", "application/json" if is_data else "text/html")
        self.end_headers()
        self.wfile.write((json.dumps(data) if is_data else SHELL).encode())

    def log_message(self, *_):
        pass


async def plain(urls):
    """It knows the selector to wait for, as a hand-written spider does."""
    async with async_playwright() as playwright:
        context = await (await playwright.chromium.launch(executable_path=shutil.which("chromium"))).new_context()
        tabs = asyncio.Semaphore(TABS)

        async def read(url):
            async with tabs:
                tab = await context.new_page()
                await tab.goto(url)
                await tab.wait_for_selector("h1")
                await tab.content()
                await tab.close()

        await asyncio.gather(*map(read, urls))
        await context.browser.close()


def rrspider(urls):
    with tempfile.TemporaryDirectory() as folder:
        command = ["rrspider", "crawl", "site", "-a", f"seeds={','.join(urls)}", "-a", "render=auto", "-o", "o.jsonl"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 40
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, daemon=True).start()
    urls = [f"http://127.0.0.1:{server.server_port}/parts/{n}" for n in range(count)]
    for name, run in (("Playwright", lambda: asyncio.run(plain(urls))), ("rrspider", lambda: rrspider(urls))):
        start, cpu = time.monotonic(), cpu_seconds()
        run()
        seconds, cpu = time.monotonic() - start, cpu_seconds() - cpu
        print(f"{name}: {seconds / count:.2f} s a page, and {cpu / count:.2f} s of CPU")


if __name__ == "__main__":
    main()
