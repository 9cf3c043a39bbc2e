"""A site on loopback that logs every request."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"


@dataclass
class Hit:
    method: str
    path: str  # as it was sent: a whole URL if the site is used as a proxy
    headers: Message
    at: float
    body: bytes = b""


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Site:
    """`routes` maps a path to HTML, to a Reply, or to a function from the Hit to either. The rest is 404."""

    def __init__(self, routes=None, *, address="127.0.0.1", tls=None):
        self.routes = {} if routes is None else routes
        self.fallback = Reply("Not found", 404)
        self.log = []
        self._server = _Server((address, 0), _Handler)
        self._server.site, self._server.tls = self, tls
        self.port = self._server.server_address[1]
        self.host = f"{address}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    def paths(self):
        """The pages that were asked for, in order."""
        return [hit.path for hit in self.log if not hit.path.endswith(("/robots.txt", "/sitemap.xml"))]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def finish_request(self, request, client_address):
        with suppress(OSError):  # a client may hang up, or dislike the certificate
            if self.tls:
                request = self.tls.wrap_socket(request, server_side=True)
            elif request.recv(1, socket.MSG_PEEK) == b"\x16":
                return  # a TLS handshake
            super().finish_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self, sent=b""):
        site, hit = self.server.site, Hit(self.command, self.path, self.headers, time.monotonic(), sent)
        site.log.append(hit)
        reply = site.routes.get(self.path, site.fallback)
        reply = reply(hit) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_CONNECT = do_GET

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_DELETE = do_POST

    def log_message(self, *args):
        pass
