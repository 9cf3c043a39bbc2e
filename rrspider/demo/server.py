"""A web server on loopback for pages held in memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

TYPES = {"svg": "image/svg+xml", "txt": "text/plain"}
POLL_SECONDS = 0.02  # how soon the server notices that it should stop


@contextmanager
def serve(pages: Mapping[str, str], port: int = 0) -> Iterator[str]:
    """Serve the pages, which may be changed meanwhile, and give the home page's URL. A taken port means any port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, "Not found").encode()
            self.send_response(HTTPStatus.OK if self.path in pages else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", TYPES.get(self.path.rpartition(".")[2], "text/html") + "; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *message: object) -> None:
            pass

    try:
        server = _Server(("127.0.0.1", port), Handler)
    except OSError:
        server = _Server(("127.0.0.1", 0), Handler)
    with server:
        Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # with the usual 5, a crawler's burst of connections waits a second for a retry
