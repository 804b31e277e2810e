"""Replace a personal value that the scan missed, with one surrogate throughout a family."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from goldset.actions.context import Context
from goldset.errors import InvalidError, NotFoundError
from goldset.model.draft import Draft
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS, C, Case, Entry
from goldset.model.hashes import content_hash, with_scan_of
from goldset.store.dataset import DatasetStore
from goldset.store.results import forget

if TYPE_CHECKING:
    from goldset.privacy import Scrubbed

_TEXT = {*INPUT_FIELDS, *EXPECTATION_FIELDS, "metadata", "observed", "notes"}
_LONGEST = 300


@dataclass(frozen=True)
class Replacement:
    changed: list[str]
    in_git: list[str]
    """Changed entries whose old text a commit or a release still holds."""
    sealed: list[str]
    """Of the same family. They can't be read here, so they may still hold the value."""


def replace_value(context: Context, ids: Sequence[str], value: str, kind: str) -> Replacement:
    """Entries are rewritten in place: if a check could hold the change back, the value would stay in them."""
    from goldset.privacy import KINDS

    if kind not in KINDS:
        raise InvalidError(f"The kind of personal data must be one of: {', '.join(KINDS)}.")
    if len(value) > _LONGEST:
        raise InvalidError(f"Select one value at a time, of up to {_LONGEST} characters.")
    store = context.store
    with store.change() as change:
        drafts = store.drafts.read_all(id for id in ids if id in store.drafts)
        entries = store.entries.read_all(id for id in ids if id in store.entries)
        cases: list[Case] = [*drafts, *entries]
        results = context.scrubber.replace([_text(case) for case in cases], value, kind)
        new_drafts = _changed(drafts, results[: len(drafts)])
        new_entries = _changed(entries, results[len(drafts) :])
        if not new_drafts and not new_entries:
            raise NotFoundError("That text is no whole value in this case. Select all of the word or number.")
        for draft in _still_current(drafts, new_drafts, new_entries, store):
            store.drafts.write(change, draft)
        for entry in new_entries:
            store.entries.write(change, entry)
        forget(store.layout, change, [entry.id for entry in new_entries])
        return Replacement(
            changed=list(dict.fromkeys(case.id for case in (*new_drafts, *new_entries))),
            in_git=sorted(store.exposed([entry.id for entry in new_entries])),
            sealed=[facts.id for facts in store.sealed_facts() if facts.family == cases[0].family],
        )


def _still_current(old: list[Draft], new: list[Draft], entries: list[Entry], store: DatasetStore) -> list[Draft]:
    """The drafts to write. A waiting change that was made from an entry is not outdated by this rewriting of it."""
    waiting, changed = {draft.id: draft for draft in old}, {draft.id: draft for draft in new}
    for entry in entries:
        if (draft := changed.get(entry.id) or waiting.get(entry.id)) and draft.revises == store.entry_hash(entry.id):
            changed[entry.id] = draft.replace(revises=content_hash(entry))
    return list(changed.values())


def _text(case: Case) -> dict[str, Any]:
    text = {name: value for name, value in case.to_dict().items() if name in _TEXT}
    return text | {"provenance": case.provenance.free_text()}


def _changed(cases: list[C], results: list["Scrubbed"]) -> list[C]:
    return [_rewritten(case, result) for case, result in zip(cases, results, strict=True) if result.surrogates]


def _rewritten(case: C, result: "Scrubbed") -> C:
    provenance = case.provenance.to_dict() | result.value.get("provenance", {})
    try:
        new = type(case).parse(case.to_dict() | result.value | {"provenance": provenance}, case.id)
    except InvalidError:
        raise InvalidError("That word is also part of the format of a case. Take it out in the JSON view.") from None
    new = new.with_provenance(surrogates=list(dict.fromkeys([*case.provenance.surrogates, *result.surrogates])))
    return with_scan_of(case, new)
