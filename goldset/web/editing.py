"""Requests that change one case. A draft is saved at each change, and an entry when the reviewer says so."""

from copy import deepcopy
from typing import Any, Literal

from flask import Blueprint
from pydantic import Field
from pydantic_core import from_json

from goldset.actions.approve import Approval
from goldset.actions.review.checks import Place
from goldset.actions.review.expecting import expect_all, toggle_call
from goldset.actions.review.versions import require_unchanged
from goldset.errors import InvalidError
from goldset.model.base import Model
from goldset.model.text import count, some
from goldset.web.fields import Document, name_of, value_at
from goldset.web.form import Form
from goldset.web.pages import show
from goldset.web.sheet import Sheet
from goldset.web.visit import Notice, Visit, in_turn

routes = Blueprint("editing", __name__)
_CALLS: Place = ("expected_tool_calls",)


class Edit(Model):
    version: str
    document: str
    """What the form was drawn from."""
    typed: dict[str, list[str]] = Field(default_factory=dict)
    """The controls that differ from it. The others keep their values exactly."""
    do: Literal["take", "take-all", "add", "drop", "raise", "add-param", "add-path", "drop-path", "save"] | None = None
    at: str = ""
    """The call or the path that `do` is about."""
    value: str = ""


class Source(Model):
    version: str
    text: str


class Personal(Model):
    version: str
    value: str
    kind: str


@routes.post("/edit")
@in_turn
def edit(visit: Visit) -> str:
    asked, id = visit.body(Edit), visit.id or ""
    require_unchanged(visit.store, {id: asked.version})
    document = _decoded(asked.document)
    for field in list(Sheet(visit.context, id, document).form.fields()):
        if field.name in asked.typed:
            field.fill(document, asked.typed[field.name])
    focus = _rearrange(visit, Sheet(visit.context, id, document), asked)
    sheet = Sheet(visit.context, id, document)
    is_due = sheet.is_draft or asked.do == "save"
    if sheet.is_saved or not sheet.faults.draft or not is_due:
        return show(visit, sheet=sheet, focus=focus)
    return _saved(visit, visit.review.save(visit.context, id, asked.version, sheet.edited), focus)


@routes.post("/source")
@in_turn
def source(visit: Visit) -> str:
    asked = visit.body(Source)
    case = _decoded(asked.text)
    approval = visit.review.save(visit.context, visit.id or "", asked.version, case)
    visit.id = case["id"]
    return _saved(visit, approval)


@routes.post("/replace")
@in_turn
def replace(visit: Visit) -> str:
    asked = visit.body(Personal)
    done = visit.review.replace(visit.context, visit.id or "", asked.version, asked.value, asked.kind)
    said = [f"Replaced it in {count(len(done.changed), 'case')} of this family."]
    if done.in_git:
        said.append(f"Git history or a release still holds it, in {some(done.in_git, 3)}: purge or withdraw that too.")
    if done.sealed:
        said.append(f"It may remain in the sealed {some(done.sealed, 3)}: goldset edit ID --reason TEXT")
    return show(visit, Notice(" ".join(said), "warning" if said[1:] else "plain", "undo"))


def _saved(visit: Visit, approval: Approval | None, focus: str = "") -> str:
    if approval and approval.held:
        notice = Notice("The entry is as it was, and your change waits as a draft.", "warning", "undo")
        return show(visit, notice, held=approval.held, focus=focus)
    return show(visit, Notice(f"Saved {visit.id}.", offer="undo") if approval else None, focus=focus)


def _decoded(text: str) -> Document:
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InvalidError(f"This is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InvalidError("A case is a JSON object.")
    return value


def _rearrange(visit: Visit, sheet: Sheet, asked: Edit) -> str:
    """Add, drop or move calls. Gives the part of the form that should have the focus afterwards."""
    form, document = sheet.form, sheet.form.document
    path, value = _named(form, asked.at), asked.value.strip()
    match asked.do:
        case "take" if value.isdecimal():
            toggle_call(visit.context, document, sheet.seen, int(value))
        case "take-all":
            expect_all(visit.context, document, sheet.seen)
        case "add" if path in form.paths and value:
            calls = _calls(document, path)
            calls.append({"tool": value})
            return name_of((*path, len(calls) - 1))
        case "add-param" if path not in form.paths and value:
            value_at(document, path).setdefault("params", {}).setdefault(value, None)
            return name_of((*path, "params", value))
        case "drop" | "drop-path" if path != _CALLS:
            del value_at(document, path[:-1])[path[-1]]
        case "raise" if path not in form.paths and (place := int(path[-1])):
            calls = value_at(document, path[:-1])
            calls.insert(place - 1, calls.pop(place))
        case "add-path":
            document.setdefault("alternative_tool_calls", []).append(deepcopy(_calls(document, _CALLS)))
    return ""


def _named(form: Form, name: str) -> Place:
    """The call or the path of this name, or else the first path."""
    places = [*form.paths, *(call.path for call in form.calls())]
    return next((place for place in places if name_of(place) == name), _CALLS)


def _calls(document: Document, path: Place) -> list[Any]:
    calls: list[Any] = document.setdefault("expected_tool_calls", []) if path == _CALLS else value_at(document, path)
    return calls
