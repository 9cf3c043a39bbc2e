"""Serves the review on loopback."""

from __future__ import annotations

import errno
import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.serving import BaseWSGIServer, make_server

from rrspider.errors import ArgumentError
from rrspider.review.app import create_app
from rrspider.review.session import ReviewSession

HOST = "127.0.0.1"


@contextmanager
def serving(session: ReviewSession, port: int) -> Iterator[tuple[BaseWSGIServer, str]]:
    """Give a server that is ready for `serve_forever`, and its URL. Port 0 is any free one. Raises `ArgumentError`."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its line for each request would show the token
    with _listening(port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        server = make_server(HOST, port, create_app(session, port, token), threaded=True, fd=listener.fileno())
    with server:
        yield server, f"http://{HOST}:{port}/?token={token}"


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise ArgumentError("--port must be between 0 and 65535")
    try:
        return socket.create_server((HOST, port))
    except OSError as problem:
        cause = "it is in use" if problem.errno == errno.EADDRINUSE else os.strerror(problem.errno or 0)
        raise ArgumentError(f"cannot use port {port}: {cause}; name another, or leave out --port") from None
