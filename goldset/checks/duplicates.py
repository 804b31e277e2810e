"""Two entries of one split with the same input, or with ids that a file system may not tell apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from goldset.checks.subject import Subject
from goldset.model.facts import Facts
from goldset.model.finding import Finding
from goldset.model.hashes import expectation_hash


def check(subject: Subject) -> Iterator[Finding]:
    entries = {entry.id: entry for entry in subject.entries}
    for ids in _groups(subject.open, lambda facts: facts.input_hash):
        if len({expectation_hash(entries[id]) for id in ids}) > 1:
            yield Finding.error("conflict", "The same input has conflicting expectations. Keep the right one.", *ids)
        else:
            yield Finding.error("duplicate", f"The same input twice. Keep one: goldset remove {ids[-1]}", *ids)
    for ids in _groups(subject.sealed, lambda facts: facts.input_hash):
        yield Finding.error("duplicate", f"The same input is sealed twice. Keep one: goldset remove {ids[-1]}", *ids)
    for ids in _groups([*subject.open, *subject.sealed], lambda facts: facts.id.lower()):
        yield Finding.error("duplicate", "These entries share an id, letter case aside. Rename or remove one.", *ids)


def _groups(entries: Iterable[Facts], key: Callable[[Facts], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for facts in entries:
        groups[key(facts)].append(facts.id)
    return [ids for ids in groups.values() if len(ids) > 1]
