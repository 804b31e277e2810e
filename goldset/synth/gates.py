"""What a new case must pass."""

from collections.abc import Iterable, Sequence

from goldset.model.draft import Draft
from goldset.model.entry import Case
from goldset.model.facts import Facts
from goldset.model.hashes import digest, input_hash


class Novelty:
    """The holdout is known by its salted hashes alone, so no key is needed."""

    def __init__(self, cases: Iterable[Case], sealed: Sequence[Facts], rejected: set[str], salt: str) -> None:
        self._sealed, self._rejected, self._salt = {facts.input_hash for facts in sealed}, rejected, salt
        self._ids, self._inputs = {facts.id for facts in sealed}, set[str]()
        for case in cases:
            self.add(case)

    def add(self, case: Case) -> None:
        self._ids.add(case.id)
        self._inputs.add(input_hash(case))

    def objection(self, draft: Draft) -> str | None:
        input = input_hash(draft)
        if digest(self._salt, input) in self._sealed:
            return "holdout copy"
        if digest(self._salt, draft.provenance.fingerprint) in self._rejected:
            return "rejected before"
        return "duplicate" if input in self._inputs or draft.id in self._ids else None
