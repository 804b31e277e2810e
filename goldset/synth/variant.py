"""A new case as a draft, with the record of where it came from."""

from typing import Any

from goldset.model.draft import Draft
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS, Entry
from goldset.model.fields import Tier
from goldset.model.hashes import digest, input_hash, opaque_id

Fields = dict[str, Any]
"""Top-level fields of an entry, as JSON."""


def fields_of(parent: Entry) -> Fields:
    """A copy of the input and the expectation."""
    return parent.model_dump(mode="json", include={*INPUT_FIELDS, *EXPECTATION_FIELDS}, exclude_unset=True)


def new_draft(fields: Fields, *, parent: Entry | None, tier: Tier, salt: str, **provenance: Any) -> Draft:
    """The same input always gets the same fingerprint, so a variant that was rejected doesn't come back."""
    labels = parent.metadata.to_dict() if parent else {}
    if parent and parent.metadata.tier != tier:
        labels.pop("difficulty", None)
    labels |= {**fields.get("metadata", {}), "tier": tier}
    draft = Draft.parse({**fields, "id": "new", "metadata": labels}, "The new case")
    fingerprint = digest("synthetic", input_hash(draft))
    id = opaque_id(salt, fingerprint)
    if parent:
        provenance |= {"family": parent.family, "parent": parent.id}
        provenance |= {"surrogates": parent.provenance.surrogates} if parent.provenance.surrogates else {}
    return draft.replace(id=id).with_provenance(
        source="synthetic", fingerprint=fingerprint, **{"family": id} | provenance
    )
