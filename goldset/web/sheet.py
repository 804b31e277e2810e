"""One case as the page shows it: its conversation, its form, and what the checks say of it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from goldset.actions.context import Context
from goldset.actions.edit import source_text
from goldset.actions.lookup import find_editable
from goldset.actions.review import version
from goldset.actions.review_checks import Faults, faults, verdict
from goldset.errors import InvalidError
from goldset.model.draft import Draft, Observed, ObservedCall
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS
from goldset.model.inputs import Message
from goldset.model.proposal import fixtures
from goldset.model.results import Grade
from goldset.web.fields import Document, value_at
from goldset.web.form import EDITED, Form
from goldset.web.text import Highlighter, line_diff, word_diff


@dataclass(frozen=True)
class Comparison:
    """A variant against its parent, or a waiting change against its entry."""

    title: str
    id: str
    absent: str | None = None
    query: Markup | None = None
    fields: tuple[tuple[str, Markup], ...] = ()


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
        """An entry keeps no observation, so there its fixtures are the calls on offer."""
        calls = [ObservedCall(**fixture.to_dict()) for fixture in self.stored.tool_fixtures]
        return self.stored.observed or Observed(tool_calls=calls)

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

    def expects(self, call: ObservedCall) -> int | None:
        """The place of the expected call that was taken from this one."""
        expected = value_at(self.form.document, ("expected_tool_calls",), [])
        same = (n for n, e in enumerate(expected) if (e["tool"], e.get("params", {})) == (call.tool, call.params or {}))
        return next(same, None)

    @cached_property
    def comparison(self) -> Comparison | None:
        store, origin = self._context.store, self.stored.provenance
        if self.is_draft and self.id in store.entries:
            title, id, folders = "A change to the entry", self.id, [store.entries]
        elif origin.parent:
            title, id = f"{origin.variant or ''} variant of".replace("_", " "), origin.parent
            folders = [store.entries, store.drafts]  # type: ignore[list-item]
        else:
            return None
        found = [case for folder in folders if id in folder for case in folder.read_each([id])[0]]
        if not found:
            return Comparison(title, id, absent="sealed" if id in store.holdout.seals else "gone")
        old, new = found[0].to_dict(), self._saved
        names = (name for name in (*INPUT_FIELDS, *EXPECTATION_FIELDS, "metadata") if name != "query")
        fields = tuple(
            (name, line_diff(old.get(name), new.get(name))) for name in names if old.get(name) != new.get(name)
        )
        return Comparison(title, id, None, word_diff(old["query"], new["query"]), fields)

    @cached_property
    def _saved(self) -> dict[str, Any]:
        return self.stored.to_dict()


def exchanges(history: list[Message]) -> list[Message | ObservedCall]:
    """What was said, with each call joined to the tool message that answers it."""
    items: list[Message | ObservedCall] = []
    waiting: list[int] = []
    for message in history:
        if message.role != "tool":
            items += [message] if message.content else []
            waiting = list(range(len(items), len(items) + len(message.tool_calls)))
            items += [ObservedCall(tool=call.tool, params=call.params) for call in message.tool_calls]
        elif fitting := [place for place in waiting if message.tool in (None, items[place].tool)]:
            waiting.remove(fitting[0])
            items[fitting[0]] = items[fitting[0]].replace(result=message.content)
        else:
            items.append(ObservedCall(tool=message.tool or "tool", result=message.content))
    return items
