"""Where a dataset stands."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from goldset.actions.context import Context
from goldset.errors import GoldsetError
from goldset.model import bump
from goldset.model.balance import Balance
from goldset.model.counts import Counts
from goldset.model.manifest import Manifest
from goldset.store.dataset import DatasetStore


@dataclass(frozen=True)
class Status:
    dataset: str
    open: Counts
    holdout: Counts
    drafts: Counter[str]
    """By what they wait for: approval, a tier, an expectation, or a tier and an expectation."""
    balance: Balance
    latest: str | None
    """The newest release that isn't withdrawn."""
    unreleased: list[str]
    """How the entries differ from those of the newest release."""
    next_release: str

    @property
    def next_command(self) -> str:
        if self.drafts:
            return "review"
        if not self.balance.ok:
            return "synth --fill" if self.open.entries else "add-from-trace FILE"
        return self.next_release if self.unreleased or not self.latest else "export --format FORMAT"

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("dataset", "drafts", "latest", "unreleased")}
        return plain | {name: getattr(self, name).to_dict() for name in ("open", "holdout", "balance")}


def status(context: Context) -> Status:
    store = context.store
    drafts = Counter(" and ".join(draft.missing) or "approval" for draft in store.drafts.read_all())
    newest = store.releases.newest()
    latest = next(store.releases.newest_first(), None) if newest and newest.withdrawn else newest
    changes, counts = _unreleased(store, newest), Counts.of(store.open_facts())
    return Status(
        dataset=store.name,
        open=counts,
        holdout=Counts.of(store.sealed_facts()),
        drafts=drafts,
        balance=Balance(counts.tiers, store.settings.balance, counts.families),
        latest=latest.version if latest else None,
        unreleased=[change.reason for change in changes or ()],
        next_release=_command(changes),
    )


def balance(context: Context) -> Balance:
    counts = Counts.of(context.store.open_facts())
    return Balance(counts.tiers, context.store.settings.balance, counts.families)


def next_release(context: Context) -> str:
    """The command that would release the entries as they are, to suggest."""
    try:
        return _command(_unreleased(context.store, context.store.releases.newest()))
    except GoldsetError:
        return "verify"


def _unreleased(store: DatasetStore, newest: Manifest | None) -> list[bump.Change] | None:
    """None before the first release."""
    if newest is None:
        return None
    released = bump.Contents.of(newest)
    return bump.changes(released, bump.Contents.of_facts(store.open_facts(), store.sealed_facts(), released.sha256))


def _command(changes: list[bump.Change] | None) -> str:
    if changes is None:
        return f"release {bump.FIRST}"
    return f"release {changes[0].bump}" if changes else "log"
