"""What one request works with."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from typing import Literal

from flask import current_app, request, url_for

from goldset.actions.review.queue import Filters, Listing, balance_of
from goldset.actions.review.session import Review
from goldset.model.base import M
from goldset.store.cards import Card

_FILTERS = [field.name for field in fields(Filters)]


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Literal["plain", "warning", "error"] = "plain"
    offer: Literal["undo", "reload"] | None = None


class Visit:
    """The query string says what is listed and which case is open, so a reload or a link gives the same view."""

    def __init__(self) -> None:
        self.review: Review = current_app.extensions["goldset"]
        self.context = self.review.context()
        self.store = self.context.store
        self.view = view if (view := request.args.get("view")) in ("entries", "labels") else "drafts"
        self.id = request.args.get("id")
        self.filters = Filters(**{name: request.args.get(name, "") for name in _FILTERS})
        self.by_value = request.args.get("order") != "arrival"

    @cached_property
    def drafts(self) -> dict[str, Card]:
        return self.review.drafts(self.context)

    @cached_property
    def entries(self) -> dict[str, Card]:
        return self.review.entries(self.context)

    @cached_property
    def listing(self) -> Listing:
        if self.view == "entries":
            return Listing.of_entries(self.filters.apply(self.entries.values()), self.drafts)
        ranking = self.review.ranking(self.context) if self.by_value else None
        return Listing.of_drafts(self.filters.apply(self.drafts.values()), ranking, self.review.skipped)

    def look_again(self) -> None:
        """After a change to the workspace."""
        for name in "drafts", "entries", "listing":
            vars(self).pop(name, None)

    def url(self, endpoint: str = "pages.page", **changes: str | None) -> str:
        order = None if self.by_value else "arrival"
        state = {"view": self.view, **vars(self.filters), "order": order, "id": self.id, **changes}
        return url_for(endpoint, **{name: value for name, value in state.items() if value})

    def frame(self, notice: Notice | None) -> dict[str, object]:
        """What every view has around it."""
        return {
            "visit": self,
            "store": self.store,
            "notice": notice,
            "balance": balance_of(self.entries.values(), self.store.settings.balance),
            "sealed": len(self.store.holdout.seals.files()),
            "last": self.review.history.last,
        }

    def body(self, shape: type[M]) -> M:
        return shape.parse(request.get_data(), "The request")


def in_turn(view: Callable[[Visit], str]) -> Callable[[], str]:
    """Requests that share the review's state run one at a time."""

    @wraps(view)
    def run() -> str:
        visit = Visit()
        with visit.review.lock:
            return view(visit)

    return run
