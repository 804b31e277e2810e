"""Drafts are plain text, so one that belongs with a sealed entry gives it away to whatever reads this machine."""

from collections.abc import Iterable, Iterator, Sequence

from goldset.model.draft import Draft
from goldset.model.facts import Facts
from goldset.model.finding import Finding
from goldset.model.hashes import digest, input_hash


def exposing(drafts: Iterable[Draft], sealed: Sequence[Facts], salt: str) -> Iterator[Finding]:
    families, inputs = {facts.family for facts in sealed}, {facts.input_hash for facts in sealed}
    for draft in drafts:
        reject = f"goldset reject {draft.id}"
        if digest(salt, input_hash(draft)) in inputs:
            message = f"This draft keeps a sealed entry's input readable in .goldset. Drop it: {reject}"
        elif draft.family in families:
            message = f"This draft keeps text of a sealed family readable in .goldset. Approve it soon, or: {reject}"
        else:
            continue
        yield Finding.warning("leak", message, draft.id)
