"""The Flask application."""

import traceback

from flask import Flask, Response, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from goldset.actions.context import Context
from goldset.actions.review.session import Review
from goldset.actions.review.versions import StaleError
from goldset.errors import GoldsetError, NotFoundError
from goldset.model.fields import TIERS
from goldset.model.text import count
from goldset.web import decisions, editing, labelling, pages, text
from goldset.web.chat import exchanges
from goldset.web.fields import name_of
from goldset.web.guards import add_guards
from goldset.web.visit import Notice

LARGEST_REQUEST = 64 * 2**20


def create_app(context: Context, token: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.extensions["goldset"] = Review(context)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(pretty=text.pretty, brief=text.brief, advice=text.without_commands, counted=count)
    app.jinja_env.globals.update(TIERS=TIERS, name_of=name_of, exchanges=exchanges)
    add_guards(app, token)
    for routes in pages.routes, editing.routes, decisions.routes, labelling.routes:
        app.register_blueprint(routes)
    app.register_error_handler(Exception, _explain)
    return app


def _explain(error: Exception) -> Response:
    if isinstance(error, GoldsetError):
        status, message = 404 if isinstance(error, NotFoundError) else 409, str(error)
    elif isinstance(error, HTTPException):
        status, message = error.code or 400, error.name
    elif isinstance(error, OSError):
        status, message = 500, f"{error.filename or 'The workspace'}: {error.strerror}."
    else:
        traceback.print_tb(error.__traceback__)  # Without its message, which may quote a draft.
        status, message = 500, f"goldset failed ({type(error).__name__}). Its terminal shows where."
    notice = Notice(message, "error", offer="reload" if isinstance(error, StaleError) else None)
    return Response(render_template("refusal.html", notice=notice), status)
