"""Cut a version: check, snapshot, commit and tag."""

import base64
import hashlib
import uuid
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime

from goldset.actions.check import Inspection, inspect
from goldset.actions.context import Context
from goldset.checks import CHECKS
from goldset.errors import RefusedError
from goldset.exchange import native
from goldset.model import bump
from goldset.model.datasheet import datasheet
from goldset.model.facts import Counts
from goldset.model.finding import Finding, describe
from goldset.model.manifest import Manifest, SplitCounts
from goldset.model.settings import FORMAT
from goldset.model.text import some
from goldset.model.version import BUMPS, Version, is_exact
from goldset.store import publishing
from goldset.store.dataset import DatasetStore
from goldset.store.releases import ENTRIES, HOLDOUT


@dataclass(frozen=True)
class Release:
    manifest: Manifest
    warnings: list[Finding]


def release(context: Context, wanted: str, *, allow_unbalanced: str | None) -> Release:
    store = context.store
    if allow_unbalanced is not None and not allow_unbalanced.strip():
        raise RefusedError("--allow-unbalanced needs a reason, which the manifest records.")
    with nullcontext() if context.dry_run else store.locked():
        if store.completed and (wanted in BUMPS or (is_exact(wanted) and Version.parse(wanted) in store.completed)):
            return Release(store.releases.manifest(store.completed[-1]), [])  # The rerun of a killed release.
        version = bump.resolve(wanted, store.releases.versions())
        agent_commit = _agent_commit(store, version)
        inspection = inspect(context)
        unbalanced = _require_passing(inspection.findings, version, allow_unbalanced)
        snapshots = _snapshots(inspection)
        manifest = _with_changes(store, _manifest(store, version, agent_commit, inspection, snapshots))
        manifest = manifest.replace(unbalanced=unbalanced) if unbalanced else manifest
        publishing.require_ready(store.layout, manifest)
        warnings = [finding for finding in inspection.findings if finding.severity == "warning"]
        if not context.dry_run:
            sheet = datasheet(manifest, store.settings.description, warnings)
            publishing.publish(store.layout, manifest, snapshots, sheet)
    return Release(manifest, warnings)


def _agent_commit(store: DatasetStore, version: Version) -> str:
    if not (commit := store.agent.resolve("HEAD")):
        raise RefusedError(f"Can't release v{version}: {store.agent.folder} is not a git repository with a commit.")
    if changed := store.agent_changes():
        raise RefusedError(
            f"Can't release v{version}: the agent has uncommitted changes, so no commit describes it: {some(changed)}\n"
            "Commit or stash them first."
        )
    return commit


def _require_passing(findings: list[Finding], version: Version, allow_unbalanced: str | None) -> str | None:
    """Gives the reason for going off balance, if it was needed."""
    errors = [finding for finding in findings if finding.severity == "error"]
    if blocking := [error for error in errors if not (allow_unbalanced and error.check == "balance")]:
        raise RefusedError(f"Can't release v{version}:\n{describe(blocking)}")
    return allow_unbalanced if errors else None


def _snapshots(inspection: Inspection) -> dict[str, bytes]:
    """The same entries always give the same bytes. Ciphertext is copied, so no key is needed."""
    sealed = (seal.to_dict() | {"age": base64.b64encode(age).decode()} for seal, age in inspection.ciphertexts)
    holdout = b"".join(map(native.json_line, sealed))
    return {ENTRIES: native.to_json_lines(inspection.subject.entries)} | ({HOLDOUT: holdout} if holdout else {})


def _manifest(
    store: DatasetStore, version: Version, agent_commit: str, inspection: Inspection, snapshots: dict[str, bytes]
) -> Manifest:
    subject, hashes = inspection.subject, {name: hashlib.sha256(data).hexdigest() for name, data in snapshots.items()}
    return Manifest(
        format=FORMAT,
        dataset=store.name,
        version=str(version),
        agent_commit=agent_commit,
        sha256=hashes[ENTRIES],
        holdout_sha256=hashes.get(HOLDOUT),
        released_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        changes=["the first release"],
        counts=SplitCounts(open=Counts.of(subject.open), holdout=Counts.of(subject.sealed)),
        checks=["schema", "seal", *CHECKS],
        canary=f"goldset-canary-{uuid.UUID(store.salted(f'canary {version}'), version=4)}",
        ledger=store.holdout.ledger_hashes(),
        entries={facts.id: facts.grading_hash for facts in subject.open},
        holdout={facts.id: facts.grading_hash for facts in subject.sealed},
    )


def _with_changes(store: DatasetStore, manifest: Manifest) -> Manifest:
    """Also refuses a version that is too small a step."""
    if not (previous := next(store.releases.newest_first(), None)):
        return manifest
    changes = bump.changes(previous, manifest)
    bump.enforce(manifest.number, previous.number, changes)
    return manifest.replace(changes=[change.reason for change in changes])
