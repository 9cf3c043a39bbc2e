"""The review's routes. Pages are rendered here, and the script only swaps their parts and handles keys and clicks."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from hmac import compare_digest
from importlib.resources import files
from threading import Lock
from typing import Any, ParamSpec, TypeVar

from flask import Flask, Response, request, send_file, url_for
from flask.typing import ResponseReturnValue

from rrspider.errors import UserError, counted
from rrspider.export.report.collect import survey_of
from rrspider.export.report.render import environment, report_parts
from rrspider.export.report.snapshot import SNAPSHOT_POLICY, clickable_snapshot
from rrspider.export.table import slug, writable
from rrspider.review import actions
from rrspider.review.draft import DraftStep
from rrspider.review.samples import Sources
from rrspider.review.session import ReviewSession
from rrspider.review.sheets import PAGE_SIZE, RowQuery, left_out_of, sheet_of

GRADING_SECONDS = 0.4  # for one request; the page asks again until all sites are graded
READING_SECONDS = 0.3  # of a table's rows, likewise
MAX_REQUEST = 2**20  # bytes

P = ParamSpec("P")
R = TypeVar("R")

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; frame-src 'self'; style-src 'unsafe-inline';"
    " img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def create_app(session: ReviewSession, port: int, token: str) -> Flask:
    """Return the web application for a session."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    protect(app, port, token)
    views = Views(session)
    for view in (
        views.sites,
        views.schema,
        views.report,
        views.site,
        views.grade,
        views.page,
        views.sources,
        views.pulse,
    ):
        app.get("/" if view == views.sites else f"/{view.__name__}")(views.alone(view))
    for action in (views.edit, views.teach, views.absent, views.save, views.undo, views.redo, views.ask, views.load):
        app.post(f"/{action.__name__}")(views.alone(action))
    app.get("/review.js")(views.script)
    app.get("/download/<any(xlsx, csv):format_>")(views.download)
    app.register_error_handler(UserError, views.problem)
    return app


class Views:
    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._lock = Lock()
        self._environment = environment()
        self._environment.globals |= {"url_for": url_for, "session": session, "PAGE_SIZE": PAGE_SIZE}

    def alone(self, view: Callable[P, R]) -> Callable[P, R]:
        """Return the view so that it has the session to itself, which shows the draft as it is by then."""

        @wraps(view)
        def locked(*args: P.args, **kwargs: P.kwargs) -> R:
            with self._lock:
                self._session.apply()
                return view(*args, **kwargs)

        return locked

    def sites(self) -> str:
        return self._page("sites.html", lambda: self._survey(GRADING_SECONDS))

    def schema(self) -> str:
        session = self._session

        def values() -> dict[str, Any]:
            counts = session.schema_counts(GRADING_SECONDS) if session.asked else {}
            return self._survey(GRADING_SECONDS if counts else 0) | {"counts": counts}

        return self._page("schema.html", values)

    def report(self) -> str:
        return "".join(report_parts(survey_of(self._session.surveyors), home=url_for("sites")))

    def site(self) -> str:
        return self._page("site.html", self._site)

    def grade(self) -> str:
        return self._render("grade.html", site=self._session.grade(request.args["name"]))

    def page(self) -> Response:
        """Return the stored page for the frame.

        It shares our origin, so that our script can mark it, but runs nothing.
        """
        sample = self._session.sample(request.args["template"])
        page = sample.page(request.args.get("id", 0, int))
        places = Sources(page, self._session.draft.fixes).elements()
        policy = f"{SNAPSHOT_POLICY}; sandbox allow-same-origin; frame-ancestors 'self'"
        return Response(
            writable(clickable_snapshot(page.document, places)), headers={"Content-Security-Policy": policy}
        )

    def sources(self) -> ResponseReturnValue:
        sample = self._session.sample(request.args["template"])
        page = sample.page(request.args.get("id", 0, int))
        return Sources(page, self._session.draft.fixes).cells(request.args.get("list", ""))

    def pulse(self) -> ResponseReturnValue:
        """Read on in a template's pages, and say how far that is and whether a crawl has stored more."""
        index = self._session.index(request.args["template"]) if "template" in request.args else None
        if index:
            index.advance(READING_SECONDS)
        return {"stale": self._session.is_stale, "pages": index and index.pages, "done": not index or index.is_complete}

    def edit(self) -> ResponseReturnValue:
        form = request.form
        template, action, name = form["template"], form["action"], form.get("name", "")
        return self._add(actions.edit(self._session, template, form.get("field"), action, name, "everywhere" in form))

    def teach(self) -> ResponseReturnValue:
        form = request.form
        node, amends = form.get("node", type=int), form.get("amends", "")
        click = actions.Click(form.get("page", 0, int), form["value"], node, set(form), amends)
        path = actions.as_name(form["new_list"]) if "new_list" in form else form.get("list", "")
        return self._add(actions.teach(self._session, form["template"], path, form["field"], click))

    def absent(self) -> ResponseReturnValue:
        form = request.form
        return self._add(actions.absent(self._session, form["template"], form.get("list", ""), form["field"]))

    def save(self) -> ResponseReturnValue:
        draft = self._session.draft
        count = draft.unsaved
        draft.save()
        return {"message": f"Saved {counted(count, 'change')} in {draft.file}."}

    def undo(self) -> ResponseReturnValue:
        step = self._session.draft.undo()
        return {"message": f"Undone: {step.label} in {step.template}."}

    def redo(self) -> ResponseReturnValue:
        self._session.draft.redo()
        return {}

    def ask(self) -> ResponseReturnValue:
        names = [actions.as_name(name) for name in request.form["fields"].split(",") if name.strip()]
        self._session.asked = tuple(dict.fromkeys(names))
        return {}

    def load(self) -> ResponseReturnValue:
        self._session.load()
        return {}

    def script(self) -> Response:
        return Response(files("rrspider.data").joinpath("review/review.js").read_bytes(), mimetype="text/javascript")

    def download(self, format_: str) -> Response:
        site = request.args.get("site")
        with self._lock:
            job = self._session.download(site, is_asked="asked" in request.args)
        name = f"{slug(site or 'tables')}.{'zip' if format_ == 'csv' else format_}"
        return send_file(job.written(format_), as_attachment=True, download_name=name)

    def problem(self, problem: UserError) -> ResponseReturnValue:
        text = str(problem)
        if request.accept_mimetypes.best == "application/json":
            return {"error": text[0].upper() + text[1:] if text.startswith("cannot ") else text}, 400
        return self._render("problem.html", notice=None, problem=text), 400

    def _site(self) -> dict[str, Any]:
        session, name = self._session, request.args["name"]
        templates = session.templates(name)
        values: dict[str, Any] = {"name": name, "templates": templates, "site": session.graded(name), "sheet": None}
        if not templates:
            return values | {"site": session.grade(name)}
        sample = session.sample(request.args.get("template") or next(iter(templates)))
        index, args = session.index(sample.template.name), request.args
        index.advance(READING_SECONDS, PAGE_SIZE)
        search, empty, sort = (args.get(key, "").strip() for key in ("search", "empty", "sort"))
        query = RowQuery(search, empty, sort, "descending" in args, min(max(args.get("start", 0, int), 0), 10**9))
        sheet = sheet_of(sample, index, args.get("list"), query)
        return values | {"sheet": sheet, "left_out": left_out_of(sample), "asked": request.args.get("asked", "")}

    def _survey(self, seconds: float) -> dict[str, Any]:
        survey = self._session.survey(seconds)
        waiting = [name for name in self._session.sites if not self._session.graded(name)]
        return {"survey": survey, "waiting": [(name, url_for("site", name=name)) for name in waiting]}

    def _add(self, step: DraftStep) -> ResponseReturnValue:
        self._session.draft.add(step)
        return {"column": step.path}

    def _page(self, template: str, values: Callable[[], dict[str, Any]]) -> str:
        """Render a page under the fixes file as it is now. If that has a fault, its last good state is shown."""
        try:
            notice = self._session.draft.reload()
        except UserError as problem:
            notice = f"{problem}. Correct the file; your unsaved changes are kept."
        self._session.apply()
        return self._render(template, notice=notice, **values())

    def _render(self, template: str, **values: Any) -> str:
        return writable(self._environment.get_template(f"review/{template}").render(values))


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
