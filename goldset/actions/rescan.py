"""Scan entries for personal data again, and make their records say what was found."""

from contextlib import suppress

from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.checks import personal_data
from goldset.checks.sealed import discreet
from goldset.model.entry import Entry
from goldset.model.finding import Finding
from goldset.model.hashes import is_scanned, new_scan
from goldset.model.provenance import Provenance
from goldset.store.keys import NoKeyError


def record_rescan(context: Context, *, holdout: bool) -> list[Finding]:
    """A clean entry gets a fresh record. One with findings loses its record, so every later check scans it again.

    Gives the findings in sealed entries, which keep their records: no release could scan them again.
    """
    store = context.store
    with store.change() as change:
        renewed, findings = _scan(context, store.entries.read_each()[0])
        for entry in renewed:
            store.entries.write(change, entry)
        for entry in store.entries.read_all(finding.entries[0] for finding in findings):
            store.entries.write(change, _unscanned(entry))
        with suppress(NoKeyError):  # The check that follows says that the key is missing.
            if holdout and (seals := [seal for seal, _ in store.holdout.audit()[0]]):
                renewed, findings = _scan(context, store.holdout.open(seals))
                store.holdout.seal(change, renewed, store.settings.holdout.recipients, context.salt)
                store.holdout.record(change, key_use(store, "rescan", "scan for personal data again"))
                return list(discreet(findings, "holds personal data"))
    return []


def _scan(context: Context, entries: list[Entry]) -> tuple[list[Entry], list[Finding]]:
    """The clean entries whose record this scan improves, and the findings in the others."""
    due = [entry for entry in entries if personal_data.is_due(entry, rescan=True)]
    if context.patterns_only:  # The same patterns would only find again what a person has accepted.
        due = [entry for entry in due if not (is_scanned(entry) and (old := entry.provenance.scan) and old.accepted)]
    findings = list(personal_data.scan(due, context.scrubber))
    found, renewed = {finding.entries[0] for finding in findings}, []
    for entry in due:
        scan = new_scan(entry, patterns_only=context.patterns_only)
        is_weaker = context.patterns_only and is_scanned(entry)
        if entry.id not in found and not is_weaker and scan != entry.provenance.scan:
            renewed.append(entry.with_provenance(scan=scan))
    return renewed, findings


def _unscanned(entry: Entry) -> Entry:
    kept = {name: value for name, value in entry.provenance.to_dict().items() if name != "scan"}
    return entry.replace(provenance=Provenance.parse(kept, entry.id)) if entry.provenance.scan else entry
