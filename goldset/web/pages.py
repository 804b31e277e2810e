"""What the page shows."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request

from goldset.actions.lookup import find_editable, not_readable
from goldset.actions.review.checks import slow_findings
from goldset.errors import GoldsetError
from goldset.model.finding import Finding
from goldset.privacy import KINDS
from goldset.web import labelling
from goldset.web.sheet import Sheet
from goldset.web.visit import Notice, Visit, in_turn

routes = Blueprint("pages", __name__)


@routes.get("/")
@in_turn
def page(visit: Visit) -> str:
    if request.args.keys() <= {"token", "view"}:  # A tab was opened, not a case or a filter.
        visit.review.ranking(visit.context, anew=True)
    return show(visit)


def show(
    visit: Visit,
    notice: Notice | None = None,
    *,
    sheet: Sheet | None = None,
    held: Sequence[Finding] = (),
    focus: str = "",
) -> str:
    """Every answer is the whole page, from which the script takes the parts that may have changed."""
    if visit.view == "labels":
        return labelling.show(visit, notice)
    store, listing = visit.store, visit.listing
    if visit.id and visit.id not in visit.drafts and visit.id not in visit.entries:
        notice, visit.id = notice or Notice(str(not_readable(store, visit.id)), "warning"), None
    visit.id = visit.id or listing.at(0)
    place = listing.place(visit.id)
    cards = [*visit.drafts.values(), *visit.entries.values()]
    return render_template(
        "cases.html",
        **visit.frame(notice),
        listing=listing,
        place=place,
        rows=listing.page(place or 0),
        sheet=sheet or (Sheet(visit.context, visit.id) if visit.id else None),
        ranking=visit.review.ranking(visit.context),
        skipped=visit.review.skipped,
        categories=sorted({*store.settings.capabilities, *(card.category for card in cards)} - {""}),
        held=[finding for finding in held if finding.entries[0] == visit.id],
        focus=focus,
        kinds=KINDS[::-1],
    )


@routes.get("/checks")
def checks() -> str:
    """The checks that may load a model. The page asks for them afterwards, and nothing else waits for them."""
    visit = Visit()
    draft = find_editable(visit.store, [visit.id or ""])[0]
    with visit.review.lock:
        drafts, entries = visit.drafts.values(), visit.entries.values()
    findings, near = slow_findings(visit.context, draft), []
    try:
        near = visit.review.neighbours.of(visit.context, draft, drafts, entries)
    except GoldsetError as error:
        findings.append(Finding.warning("similarity", f"Near-duplicates weren't looked for. {error}"))
    return render_template("checks.html", visit=visit, findings=findings, near=near)
