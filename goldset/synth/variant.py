"""A new case as a draft, with the record of where it came from."""

from typing import Any

from goldset.checks.variants import parent_hash
from goldset.model.draft import Draft
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS, Case, Entry
from goldset.model.fields import Tier
from goldset.model.hashes import digest, input_hash, opaque_id

Fields = dict[str, Any]
"""Top-level fields of an entry, as JSON. None takes a field away."""


def fields_of(case: Case) -> Fields:
    """A copy of the input and the expectation."""
    return case.model_dump(mode="json", include={*INPUT_FIELDS, *EXPECTATION_FIELDS}, exclude_unset=True)


def source_id(case: Case) -> str:
    """What a synthetic case was made from. The cases of one tool or chunk have no parent, and are a family."""
    return case.provenance.parent or case.family


def new_draft(fields: Fields, parent: Entry, tier: Tier, salt: str, /, **provenance: Any) -> Draft:
    """The same input always gets the same fingerprint, so a variant that was rejected doesn't come back."""
    labels = parent.metadata.to_dict() | {"tier": tier}
    if parent.metadata.tier != tier:
        labels.pop("difficulty", None)
    given = {name: value for name, value in fields.items() if value is not None}
    draft = Draft.parse({**given, "id": "new", "metadata": labels}, "The new case")
    fingerprint = digest("synthetic", input_hash(draft))
    record = {"parent": parent.id, "surrogates": parent.provenance.surrogates, **provenance}
    if record["parent"]:
        record["parent_hash"] = parent_hash(parent, salt)
    return draft.replace(id=opaque_id(salt, fingerprint)).with_provenance(
        source="synthetic",
        family=parent.family,
        fingerprint=fingerprint,
        **{name: value for name, value in record.items() if value},
    )
