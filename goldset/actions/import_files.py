"""Bring in cases that a person curated."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from goldset.actions.context import Context
from goldset.actions.intake import Intake, take
from goldset.actions.scrub import scrub_drafts
from goldset.errors import InvalidError
from goldset.exchange import native
from goldset.model.draft import Draft
from goldset.model.facts import Facts
from goldset.model.fields import Tier
from goldset.model.hashes import grading_hash, input_hash, opaque_id
from goldset.model.problem import Problem
from goldset.model.provenance import Source
from goldset.sources import find_sources
from goldset.store.dataset import DatasetStore
from goldset.store.layout import PathLike

_UNNAMED = "unnamed"
Row = tuple[str, Draft]
"""A draft, and the place that it was read from."""


def import_files(
    context: Context, files: Iterable[PathLike], *, tier: Tier | None, category: str | None, scrub: bool, approve: bool
) -> Intake:
    store, intake = context.optional_store, Intake()
    rows = [(where, draft.filed(tier, category)) for where, draft in _read(files, intake.problems)]
    if not rows:
        raise InvalidError("\n".join(map(str, intake.problems)) or "There are no entries to import.")
    if scrub:
        drafts, intake.replaced = scrub_drafts(context, [draft for _, draft in rows])
        rows = [(where, draft) for (where, _), draft in zip(rows, drafts, strict=True)]
    drafts = list(_with_ids(rows, context.salt, intake.problems))
    intake.drafts, waiting = _unknown(store, drafts) if store else (drafts, [])
    intake.known = len(drafts) - len(intake.drafts)
    return take(context, intake, approve=approve, waiting=waiting)


def parse_draft(data: dict[str, Any], where: str, source: Source) -> Draft:
    """A draft from a person's JSON, which may lack an id. `name` then gives it one."""
    draft = Draft.parse({"id": _UNNAMED, **data}, where)
    draft = draft if "id" in data else draft.replace(id="")
    return draft if "source" in draft.provenance.model_fields_set else draft.with_provenance(source=source)


def _read(files: Iterable[PathLike], problems: list[Problem]) -> Iterator[Row]:
    for source in find_sources(files):
        for record in native.read(source):
            if isinstance(record, Problem):
                problems.append(record)
                continue
            try:
                yield record.where, parse_draft(record.value, record.where, "import")
            except InvalidError as error:
                problems.append(Problem(record.where, str(error).removeprefix(f"{record.where}:")))


def _with_ids(rows: list[Row], salt: str, problems: list[Problem]) -> Iterator[Draft]:
    """An id that is made comes from the input, so it depends on no row's order and outlasts a changed expectation."""
    inputs = [input_hash(draft) for _, draft in rows]
    repeats, first_with_input, taken = Counter(inputs), dict[str, str](), dict[str, str]()
    copies = Counter[str]()
    for (where, draft), given in zip(rows, inputs, strict=True):
        if first_with_input.setdefault(given, where) != where:
            problems.append(Problem(where, f"it repeats the input of {first_with_input[given]}. Both were kept."))
        if not draft.id or draft.id.lower() in taken:
            graded = grading_hash(draft)
            copies[graded] += 1
            id = opaque_id(salt, given) if repeats[given] == 1 else opaque_id(salt, graded, copies[graded])
            if draft.id:
                problems.append(Problem(where, f"its id is that of {taken[draft.id.lower()]}. It was kept as {id}."))
            draft = draft.replace(id=id)
        taken[draft.id.lower()] = where
        yield draft


def _unknown(store: DatasetStore, drafts: list[Draft]) -> tuple[list[Draft], list[str]]:
    """What is new or changed, and the ids that already wait as the same draft."""
    rejected, sealed = store.rejected(), {facts.id: facts for facts in store.sealed_facts()}
    new, waiting = [], []
    for draft in drafts:
        if draft.id in store.drafts and _content(store.drafts.read(draft.id)) == _content(draft):
            waiting.append(draft.id)
        elif draft.id in store.entries:
            new += _revision(store, draft)
        elif not _is_sealed(store, draft, sealed.get(draft.id)) and store.salted(rejection_key(draft)) not in rejected:
            new.append(draft)
    return new, waiting


def rejection_key(draft: Draft) -> str:
    """What `reject` remembers. Curated text has no fingerprint, and a hash of it could give its values away."""
    return draft.provenance.fingerprint or draft.id


def _revision(store: DatasetStore, draft: Draft) -> list[Draft]:
    """The draft as a change to the entry with its id, if it changes anything."""
    entry = store.entries.read(draft.id)
    draft = draft.filed(entry.metadata.tier, entry.metadata.category)
    if _content(draft) == _content(Draft.of(entry)):
        return []
    scan = draft.provenance.scan or entry.provenance.scan
    surrogates = list(dict.fromkeys([*entry.provenance.surrogates, *draft.provenance.surrogates]))
    kept = entry.provenance.replace(scan=scan, **({"surrogates": surrogates} if surrogates else {}))
    return [draft.replace(provenance=kept)]


def _is_sealed(store: DatasetStore, draft: Draft, facts: Facts | None) -> bool:
    return facts is not None and facts.grading_hash == store.salted(grading_hash(draft))


def _content(draft: Draft) -> dict[str, Any]:
    return draft.model_dump(exclude={"provenance", "observed", "notes", "order", "schema_url"})
