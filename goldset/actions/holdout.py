"""See the holdout from outside, or open it on the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from goldset.actions.context import Context
from goldset.clock import now
from goldset.errors import RefusedError
from goldset.model.counts import Counts
from goldset.model.entry import Entry
from goldset.model.ledger import KeyUse, spent
from goldset.model.text import count
from goldset.model.versioned import FORMAT
from goldset.store import keys
from goldset.store.dataset import DatasetStore

_UNASKED = ("check", "rename", "rescan")
"""goldset words the reasons of these itself, so they needn't wait for the scrubber to load."""


@dataclass(frozen=True)
class HoldoutStatus:
    counts: Counts
    recipients: list[str]
    major: int
    budget: int
    used: int
    """Agent commits that it was used on during this major version."""
    ledger: list[KeyUse]
    other_keys: int
    """Entries that are sealed to other keys than the listed ones, as after a merge."""

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "counts"}
        return self.counts.to_dict() | own | {"ledger": [use.to_dict() for use in self.ledger]}


def holdout_status(context: Context) -> HoldoutStatus:
    store = context.store
    ledger, major, settings = store.holdout.ledger(), _major(store), store.settings.holdout
    used = len(spent(ledger, major))
    seals, listed = store.holdout.seals.read_all(), keys.hashes(settings.recipients)
    counts, other_keys = Counts.of([seal.entry for seal in seals]), sum(seal.keys != listed for seal in seals)
    return HoldoutStatus(counts, settings.recipients, major, settings.budget, used, ledger, other_keys)


def open_holdout(context: Context, reason: str, *, over_budget: bool, action: str = "open") -> list[Entry]:
    """The ledger is written before any entry is handed out."""
    store = context.store
    with store.change() as change:
        use = within_budget(store, key_use(context, action, reason), override=over_budget)
        if not (seals := store.holdout.seals.read_all()):
            raise RefusedError("The holdout is empty. Approving drafts seals a share of them.")
        entries = store.holdout.open(seals)
        store.holdout.record(change, use)
    return entries


def key_use(context: Context, action: str, reason: str, entries: Sequence[str] = ()) -> KeyUse:
    if not reason.strip():
        raise RefusedError("Using the holdout's key needs a reason, which the ledger records: --reason TEXT")
    store = context.store
    commit = store.agent.resolve("HEAD")
    use = KeyUse(
        format=FORMAT,
        at=now(precise=True),
        who=store.git.user() or "unknown",
        action=action,
        reason=reason if action in _UNASKED else context.masked(reason),
        agent_commit=commit,
        major=_major(store),
    )
    use = use.replace(entries=list(entries)) if entries else use
    return use.replace(agent_dirty=True) if commit and store.agent.changes() else use


def within_budget(store: DatasetStore, use: KeyUse, *, override: bool) -> KeyUse:
    commits, budget = spent(store.holdout.ledger(), use.major), store.settings.holdout.budget
    if use.agent in commits or len(commits) < budget:
        return use
    if override:
        return use.replace(over_budget=True)
    raise RefusedError(
        f"The holdout was used on {count(len(commits), 'agent commit')} during v{use.major}, and its budget is "
        f"{budget}. Each use tunes the agent to it a little.\n"
        "Renew it: goldset holdout rotate. Or go on, on the record: --over-budget"
    )


def _major(store: DatasetStore) -> int:
    return max((version.major for version in store.releases.versions()), default=0)
