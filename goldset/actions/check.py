"""Run every check on the work tree."""

from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.checks import Subject, run_checks
from goldset.errors import InvalidError
from goldset.model.facts import Facts, Seal
from goldset.model.finding import Finding
from goldset.model.tools import Toolbox
from goldset.store.dataset import DatasetStore


@dataclass(frozen=True)
class Inspection:
    subject: Subject
    ciphertexts: list[tuple[Seal, bytes]]
    findings: list[Finding]
    """Errors first."""


def inspect(context: Context, *, rescan: bool = False) -> Inspection:
    """Reads every file, never the index: a release must hold what was checked."""
    store = context.store
    entries, faults = store.entries.read_each()
    findings = [Finding.error("schema", message, id) for id, message in faults.items()]
    ciphertexts, faults = store.holdout.audit()
    findings += [Finding.error("seal", message, id) for id, message in faults.items()]
    subject = Subject(
        entries=entries,
        open=[Facts.of(entry, context.salt) for entry in entries],
        sealed=[seal.entry for seal, _ in ciphertexts],
        settings=store.settings,
        toolbox=_toolbox(store, findings),
        scrubber=context.scrubber,
        rescan=rescan,
    )
    findings += run_checks(subject)
    return Inspection(subject, ciphertexts, sorted(findings, key=lambda finding: finding.severity != "error"))


def _toolbox(store: DatasetStore, findings: list[Finding]) -> Toolbox:
    try:
        return store.toolbox
    except InvalidError as error:
        findings.append(Finding.error("stale", str(error)))
        return Toolbox()
