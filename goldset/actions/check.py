"""Run the checks on the work tree: `check` for a person or a hook, and `inspect` for a release."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace

from goldset.actions import check_sealed
from goldset.actions.context import Context
from goldset.actions.dedupe import embedding
from goldset.actions.inspection import Inspection, read, run_checks
from goldset.actions.rescan import record_rescan
from goldset.bulk import collector_paused
from goldset.checks import KEY_CHECKS, MODEL_CHECKS, Check, Subject
from goldset.checks.sealed_drafts import exposing
from goldset.model.entry import Entry
from goldset.model.finding import Finding
from goldset.model.hashes import digest
from goldset.store.check_cache import Remembered, remembered

__all__ = ["Inspection", "check", "inspect"]


@collector_paused()
def inspect(context: Context) -> Inspection:
    """It trusts no cache, since a release must hold what was checked. It writes nothing, and needs no key."""
    inspection = read(context)
    run_checks(inspection, Remembered())
    return inspection


@collector_paused()
def check(context: Context, *, rescan: bool = False, holdout: bool = True, similarity: bool = True) -> Inspection:
    """Everything, at the cost of what changed since the last time.

    With `holdout` and a key, sealed entries are checked too, on the record. `rescan` also renews the scan records.
    """
    store = context.store
    if rescan:
        record_rescan(context, holdout=holdout)
    inspection = read(context)
    subject = inspection.subject
    with remembered(store.layout.cache / "check.json", _basis(context, subject), save=store.may_cache) as known:
        open_state = digest(run_checks(inspection, known))
        inspection.add(exposing(store.drafts.read_each()[0] if subject.sealed else (), subject.sealed, context.salt))
        passes = _Passes(context, inspection, known, similarity and subject.similarity.enabled)
        if passes.with_model and not passes.recall("near", open_state, MODEL_CHECKS):
            passes.run("near", open_state, MODEL_CHECKS, [])
        if subject.sealed:
            _check_holdout(passes, open_state, holdout=holdout)
    return inspection


def _basis(context: Context, subject: Subject) -> str:
    tools = [(tool.name, tool.schema_text, tool.read_only_hint) for tool in subject.toolbox.tools.values()]
    return digest(context.store.workspace.to_dict(), subject.settings.to_dict(), tools, context.patterns_only)


def _check_holdout(passes: "_Passes", open_state: str, *, holdout: bool) -> None:
    context, inspection = passes.context, passes.inspection
    try:
        check_sealed.require_key(holdout=holdout)
        state = digest(open_state, passes.with_model, check_sealed.state(context, inspection))
        if not passes.recall("sealed", state, KEY_CHECKS):
            passes.run("sealed", state, KEY_CHECKS, check_sealed.unseal(context, inspection))
    except check_sealed.SealedError as error:
        inspection.add([check_sealed.unchecked(inspection, str(error))])


@dataclass
class _Passes:
    """The costly checks of the whole set. Their findings are kept until what they looked at changes."""

    context: Context
    inspection: Inspection
    known: Remembered
    with_model: bool

    def recall(self, name: str, state: str, checks: Mapping[str, Check]) -> bool:
        seen, findings = self.known.passes.get(name, ("", []))
        if seen == state:
            self.inspection.add(findings, checks)
        return seen == state

    def run(self, name: str, state: str, checks: Mapping[str, Check], unsealed: list[Entry]) -> None:
        from goldset.similarity import SimilarityError

        subject, findings, ran = self.inspection.subject, list[Finding](), list[str]()
        with embedding(self.context, subject.entries, unsealed) if self.with_model else nullcontext() as embedder:
            for check_name, check in checks.items():
                try:
                    findings.extend(check(replace(subject, unsealed=unsealed, embedder=embedder)))
                    ran.append(check_name)
                except SimilarityError as error:
                    findings.append(Finding.warning("similarity", f"The {check_name} check didn't run. {error}"))
        self.inspection.add(findings, ran)
        if len(ran) == len(checks):
            self.known.passes[name] = state, findings
