"""Keeps other sites, and other users of this machine, out of the review."""

from __future__ import annotations

from hmac import compare_digest
from typing import Any

from flask import Flask, Response, request

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; frame-src 'self'; style-src 'unsafe-inline';"
    " img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def protect(app: Flask, port: int, token: str) -> None:
    """Refuse each request that lacks the token, names another host or comes from another origin.

    The token goes into every URL and not into a cookie, which a browser would also send to this machine's other ports.
    """
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def check() -> Response | None:
        host = request.headers.get("Host", "")
        if host not in hosts:
            return _refusal("This address is not the one that `rrspider review` printed.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return _refusal("Another site may not use the review.")
        if not compare_digest(request.args.get("token", "").encode(), token.encode()):
            return _refusal("Open the whole address that `rrspider review` printed. Its token changes with each start.")
        return None

    @app.url_defaults
    def add_token(endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store"
        return response


def _refusal(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")
