"""Read a dataset, and run the checks that need neither the key nor the embedding model."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from goldset.actions.context import Context
from goldset.checks import CHECKS, ENTRY_CHECKS, Check, Subject
from goldset.errors import InvalidError, ScanError
from goldset.model.chunks import ChunkIndex
from goldset.model.entry import Entry
from goldset.model.facts import Facts, Seal
from goldset.model.finding import Finding
from goldset.model.tools import Toolbox
from goldset.store import keys
from goldset.store.check_cache import Remembered
from goldset.store.dataset import DatasetStore


@dataclass
class Inspection:
    subject: Subject
    ciphertexts: list[tuple[Seal, bytes]]
    findings: list[Finding] = field(default_factory=list)
    """Errors first."""
    checks: list[str] = field(default_factory=list)
    """The checks that ran to their end."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def add(self, findings: Iterable[Finding], checks: Iterable[str] = ()) -> None:
        self.findings = sorted([*self.findings, *findings], key=lambda finding: finding.severity != "error")
        self.checks = list(dict.fromkeys([*self.checks, *checks]))


def read(context: Context) -> Inspection:
    """Reads every file, never an index. `subject.open` is left for `run_checks` to fill."""
    store = context.store
    entries, faults = store.entries.read_each()
    findings = [Finding.error("schema", message, id) for id, message in faults.items()]
    ciphertexts, faults = store.holdout.audit()
    findings += [Finding.error("seal", message, id) for id, message in faults.items()]
    findings += _on_other_keys([seal for seal, _ in ciphertexts], store.settings.holdout.recipients)
    subject = Subject(
        entries=entries,
        open=[],
        sealed=[seal.entry for seal, _ in ciphertexts],
        settings=store.settings,
        toolbox=_toolbox(store, findings),
        scrubber=context.scrubber,
        chunks=_chunks(store, findings),
        similarity=store.workspace.similarity,
        agent_files=store.agent.texts,
    )
    return Inspection(subject, ciphertexts, findings, ["schema", "seal"])


def run_checks(inspection: Inspection, known: Remembered) -> list[str]:
    """Entries that are `known` keep their results, and the others become known. Gives the entries' hashes."""
    subject = inspection.subject
    entries = {_content_hash(entry): entry for entry in subject.entries}
    for table in known.facts, known.findings:
        for key in table.keys() - entries.keys():
            del table[key]
    keys = {entry.id: key for key, entry in entries.items() if key not in known.facts}
    new = {key: Facts.of(entries[key], subject.settings.salt) for key in keys.values()}
    findings, ran = _run(ENTRY_CHECKS, replace(subject, entries=[entries[key] for key in new]))
    inspection.add([*(finding for kept in known.findings.values() for finding in kept), *findings], ran)
    subject.open.extend(new.get(key) or known.facts[key] for key in entries)
    if len(ran) == len(ENTRY_CHECKS):
        known.facts.update(new)
        for finding in findings:
            known.findings.setdefault(keys[finding.entries[0]], []).append(finding)
    inspection.add(*_run(CHECKS, subject))
    return list(entries)


def _run(checks: Mapping[str, Check], subject: Subject) -> tuple[list[Finding], list[str]]:
    """A scan that fails is an error, and no reason to keep back what the other checks find."""
    findings, ran = list[Finding](), list[str]()
    for name, check in checks.items():
        try:
            findings += check(subject)
            ran.append(name)
        except ScanError as error:
            findings.append(Finding.error(name, str(error)))
    return findings, ran


def _on_other_keys(seals: list[Seal], recipients: list[str]) -> Iterator[Finding]:
    """As after one branch changed the keys while another sealed entries."""
    listed, fix = set(keys.hashes(recipients)), "Seal them anew with any listed key: goldset holdout add-key KEY"
    if ids := [seal.entry.id for seal in seals if not listed.issuperset(seal.keys)]:
        yield Finding.error("seal", f"A key that is no longer listed opens these. {fix}", *ids)
    elif ids := [seal.entry.id for seal in seals if len(seal.keys) < len(listed)]:
        yield Finding.warning("seal", f"Not every listed key opens these. {fix}", *ids)


def _content_hash(entry: Entry) -> str:
    return hashlib.sha256(entry.model_dump_json(exclude_unset=True).encode()).hexdigest()[:32]


def _toolbox(store: DatasetStore, findings: list[Finding]) -> Toolbox:
    try:
        return store.toolbox
    except InvalidError as error:
        findings.append(Finding.error("stale", str(error)))
        return Toolbox()


def _chunks(store: DatasetStore, findings: list[Finding]) -> ChunkIndex:
    try:
        return store.chunks
    except InvalidError as error:
        findings.append(Finding.error("stale", str(error)))
        return ChunkIndex()
