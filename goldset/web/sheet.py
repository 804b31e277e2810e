"""One case as the page shows it: its conversation, its form, and what the checks say of it."""

import json
from functools import cached_property
from typing import Any

from goldset.actions.context import Context
from goldset.actions.edit import source_text
from goldset.actions.lookup import find_editable
from goldset.actions.review.checks import Faults, faults, verdict
from goldset.actions.review.expecting import on_offer, place_of
from goldset.actions.review.versions import version
from goldset.errors import InvalidError
from goldset.model.draft import Draft, Observed, ObservedCall
from goldset.model.grades import Grade
from goldset.model.proposal import fixtures
from goldset.web.difference import Difference, difference
from goldset.web.fields import Document
from goldset.web.form import EDITED, Form
from goldset.web.text import Highlighter


class Sheet:
    def __init__(self, context: Context, id: str, document: Document | None = None) -> None:
        """`document` is what the form holds, where that isn't saved."""
        self._context, self._document, self.id = context, document, id
        self.version = version(context.store, id)  # First, so that a change in between shows as a conflict.
        self.source = source_text(context, id)
        self.is_draft = id in context.store.drafts
        self.unreadable: str | None = None
        try:
            self.stored = find_editable(context.store, [id])[0]
        except InvalidError as error:
            self.stored, self.unreadable = Draft(id=id, query="?"), str(error)

    @cached_property
    def mark(self) -> Highlighter:
        return Highlighter(self.stored.provenance.surrogates)

    @cached_property
    def seen(self) -> Observed:
        return on_offer(self.stored)

    @property
    def has_own_fixtures(self) -> bool:
        """Whether there are results to replay that the calls on the screen don't show."""
        given = self._saved.get("tool_fixtures")
        return bool(given and self.stored.observed and given != fixtures(self.stored.observed))

    @cached_property
    def form(self) -> Form:
        document = self._document or {key: value for key, value in self._saved.items() if key in EDITED}
        return Form(document, self._context.store.toolbox, self.seen)

    @property
    def document_text(self) -> str:
        """The page sends it back unread, since JavaScript would round large numbers."""
        return json.dumps(self.form.document)

    @cached_property
    def edited(self) -> dict[str, Any]:
        return {key: value for key, value in self._saved.items() if key not in EDITED} | self.form.document

    @cached_property
    def is_saved(self) -> bool:
        # As text, since 1, 1.0 and true are equal in Python.
        return json.dumps(self.edited, sort_keys=True) == json.dumps(self._saved, sort_keys=True)

    @cached_property
    def faults(self) -> Faults:
        return faults(self._context, self.edited, self.form.places())

    @property
    def case(self) -> Draft:
        return self.faults.draft or self.stored

    @cached_property
    def verdict(self) -> Grade | None:
        return verdict(self._context, self.faults.draft) if self.faults.draft else None

    def expects(self, call: ObservedCall) -> bool:
        return place_of(call, self.form.document) is not None

    @cached_property
    def difference(self) -> Difference | None:
        return difference(self._context.store, self.stored)

    @cached_property
    def _saved(self) -> dict[str, Any]:
        return self.stored.to_dict()
