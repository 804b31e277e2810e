"""Bring in cases that a person curated."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from goldset.actions.context import Context
from goldset.actions.intake import Intake, take
from goldset.actions.scrub import scrub_drafts
from goldset.errors import InvalidError
from goldset.exchange.dotted import flatten, nest
from goldset.exchange.importing.ids import Arrival, assign_ids
from goldset.exchange.rows import FileReport, Found
from goldset.model.draft import Draft
from goldset.model.fields import Tier, is_id
from goldset.model.hashes import content_hash, digest, grading_hash, input_hash
from goldset.model.json_values import filled
from goldset.model.problem import Problem
from goldset.model.provenance import Provenance, Source
from goldset.model.text import some
from goldset.sources import find_sources
from goldset.store.dataset import DatasetStore
from goldset.store.layout import PathLike

_UNNAMED = "unnamed"
_MOST_PROBLEMS = 50
_RETYPED = (
    'a spreadsheet seems to have retyped "{}", so it stayed as before. '
    "To change it, start the cell's text with an apostrophe."
)


@dataclass
class Import(Intake):
    files: list[FileReport] = field(default_factory=list)
    """How each file was read."""
    updates: list[str] = field(default_factory=list)
    """The ids of the drafts that change an entry or an earlier draft."""


def import_files(
    context: Context,
    files: Iterable[PathLike],
    *,
    tier: Tier | None = None,
    category: str | None = None,
    scrub: bool = False,
    approve: bool = False,
    map: Mapping[str, str] | Iterable[tuple[str, str]] = (),
) -> Import:
    """`map` has the column for a field. As pairs, it can give one field several."""
    from goldset.exchange.importing.reading import grouped, read_files

    store, pairs = context.optional_store, map.items() if isinstance(map, Mapping) else map
    reading = read_files(find_sources(files), {column: field for field, column in pairs})
    result, problems = Import(files=reading.files), reading.problems
    arrivals = list(_validated(reading.found, problems))
    if not arrivals:
        causes = [str(problem) for problem in grouped(problems)][:_MOST_PROBLEMS]
        raise InvalidError("\n".join([*causes, "There are no cases to import."]))
    if scrub:
        drafts, result.replaced = scrub_drafts(context, [one.draft.replace(id=_UNNAMED) for one in arrivals])
        arrivals = [_scrubbed(one, draft) for one, draft in zip(arrivals, drafts, strict=True)]
    problems += assign_ids(arrivals, context.salt, lambda id: _stored(store, id))
    sorter = _Sorter(store, result, problems)
    for one in arrivals:
        sorter.add(one, tier, category)
    result.problems = list(grouped(problems))
    take(context, result, approve=approve, waiting=sorter.waiting)
    return result


def parse_draft(data: dict[str, Any], where: str, source: Source) -> Draft:
    """A draft from a person's JSON, which may lack an id. `assign_ids` then gives it one."""
    draft = Draft.parse({"id": _UNNAMED, **data}, where)
    draft = draft if "id" in data else draft.replace(id="")
    return draft if "source" in draft.provenance.model_fields_set else draft.with_provenance(source=source)


def rejection_key(draft: Draft) -> str:
    """What `reject` remembers. Curated text has no fingerprint, and an id alone recurs in other sheets."""
    return draft.provenance.fingerprint or digest(draft.id, input_hash(draft))


def _validated(found: list[Found], problems: list[Problem]) -> Iterator[Arrival]:
    for one in found:
        data = nest(one.fields)
        id = data.pop("id", "")
        try:
            yield Arrival(one, parse_draft(data, "", "import").replace(id=id))
        except InvalidError as error:
            problems.append(_refusal(one, error))


def _refusal(found: Found, error: InvalidError) -> Problem:
    return Problem(found.where, "; ".join(line.strip() for line in str(error).splitlines()[1:]) + ". Skipped.")


def _scrubbed(one: Arrival, draft: Draft) -> Arrival:
    return Arrival(replace(one.found, fields=flatten(draft.to_dict())), draft.replace(id=one.draft.id))


def _stored(store: DatasetStore | None, id: str) -> Draft | None:
    """A draft comes first, since it is the later state."""
    if store and is_id(id) and id in store.drafts:
        return store.drafts.read(id)
    return Draft.of(store.entries.read(id)) if store and is_id(id) and id in store.entries else None


class _Sorter:
    """Tells what is new or changed from what the dataset has, waits with or turned down."""

    def __init__(self, store: DatasetStore | None, result: Import, problems: list[Problem]) -> None:
        self.waiting: list[str] = []
        self._store, self._result, self._problems = store, result, problems
        self._rejected = store.rejected() if store else set()
        self._sealed = {facts.id: facts.grading_hash for facts in store.sealed_facts()} if store else {}

    def add(self, one: Arrival, tier: Tier | None, category: str | None) -> None:
        if old := _stored(self._store, one.draft.id):
            try:
                self._revise(old, one, tier, category)
            except InvalidError as error:
                self._problems.append(_refusal(one.found, error))
        elif self._is_settled(one.draft):
            self._result.known += 1
        else:
            self._result.drafts.append(one.draft.filed(tier, category))

    def _revise(self, old: Draft, one: Arrival, tier: Tier | None, category: str | None) -> None:
        from goldset.exchange.importing.updating import updated

        update = updated(old.to_dict(), one.found, named=one.named)
        draft = Draft.parse(update.case | {"id": old.id}, "").filed(tier, category)
        self._problems += [Problem(one.found.where, _RETYPED.format(name)) for name in update.retyped]
        if content_hash(draft) == content_hash(old):
            self._result.known += 1
            self.waiting += [old.id] if self._store and old.id in self._store.drafts else []
            return
        if update.not_given:
            cause = f"the file doesn't give {some(update.not_given)}, which stayed as before."
            self._problems.append(Problem(one.found.where, cause))
        self._result.drafts.append(draft.replace(provenance=_with_scrubbing(old.provenance, one.draft.provenance)))
        self._result.updates.append(old.id)

    def _is_settled(self, draft: Draft) -> bool:
        if not (store := self._store):
            return False
        is_sealed = draft.id in self._sealed and self._sealed[draft.id] == store.salted(grading_hash(draft))
        return is_sealed or store.salted(rejection_key(draft)) in self._rejected


def _with_scrubbing(old: Provenance, new: Provenance) -> Provenance:
    """A changed case keeps its origin. Of the file's provenance, only what `--scrub` did counts."""
    surrogates = list(dict.fromkeys([*old.surrogates, *new.surrogates]))
    return old.replace(**filled(scan=new.scan, surrogates=surrogates))
