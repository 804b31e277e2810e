"""Where a dataset stands."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from goldset.actions.context import Context
from goldset.errors import GoldsetError
from goldset.model import bump
from goldset.model.balance import Balance
from goldset.model.facts import Counts


@dataclass(frozen=True)
class Status:
    dataset: str
    open: Counts
    holdout: Counts
    drafts: Counter[str]
    """By what they wait for: approval, a tier, an expectation, or a tier and an expectation."""
    balance: Balance
    latest: str | None
    unreleased: int
    """Entries added, removed or corrected since the latest release."""

    @property
    def next_command(self) -> str:
        if self.drafts:
            return "review"
        if not self.balance.ok:
            return "synth --fill" if self.open.entries else "add-from-trace FILE"
        if not self.latest:
            return "release 1.0.0"
        return "diff" if self.unreleased else "export --format FORMAT"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name).to_dict() for name in ("open", "holdout", "balance")}


def status(context: Context) -> Status:
    store = context.store
    open_split, sealed = store.open_facts(), store.sealed_facts()
    drafts = Counter(" and ".join(draft.missing) or "approval" for draft in store.drafts.read_all())
    latest = next(store.releases.newest_first(), None)
    unreleased = 0
    for now, then in (open_split, latest.entries if latest else {}), (sealed, latest.holdout if latest else {}):
        unreleased += len({id for id, _ in {(f.id, f.grading_hash) for f in now} ^ then.items()})
    counts = Counts.of(open_split)
    mix = Balance(counts.tiers, store.settings.balance, counts.families)
    return Status(store.name, counts, Counts.of(sealed), drafts, mix, latest.version if latest else None, unreleased)


def balance(context: Context) -> Balance:
    counts = Counts.of(context.store.open_facts())
    return Balance(counts.tiers, context.store.settings.balance, counts.families)


def next_release(context: Context) -> str:
    """The command that would release the entries as they are, to suggest."""
    store = context.store
    if not (versions := store.releases.versions()):
        return f"release {bump.FIRST}"
    try:
        released = bump.Contents.of(store.releases.manifest(versions[-1]))
    except GoldsetError:
        return "verify"
    found = bump.changes(released, bump.Contents.of_facts(store.open_facts(), store.sealed_facts(), released.sha256))
    return f"release {found[0].bump}" if found else "status"
