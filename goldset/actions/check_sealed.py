"""Open the holdout for `check`: in memory, on the record, and at no cost to the budget."""

from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.actions.inspection import Inspection
from goldset.errors import GoldsetError
from goldset.model.entry import Entry
from goldset.model.finding import Finding
from goldset.model.hashes import digest
from goldset.model.text import count
from goldset.store import keys


class SealedError(GoldsetError):
    """The holdout stays shut this time."""


def require_key(*, holdout: bool) -> None:
    if not holdout:
        raise SealedError("To use the key: goldset check")
    try:
        keys.identities()
    except keys.NoKeyError as error:
        raise SealedError(str(error)) from None


def state(context: Context, inspection: Inspection) -> str:
    """A hash of what the checks with the key look at besides the open split: seals, chunks and the agent's files."""
    stamps = [(path, stat.st_size, stat.st_mtime_ns) for path, stat in context.store.agent.files().items()]
    return digest([seal.sha256 for seal, _ in inspection.ciphertexts], inspection.subject.chunks.texts, stamps)


def unseal(context: Context, inspection: Inspection) -> list[Entry]:
    """It doesn't wait for the lock: a release that holds it may be running this check as a git hook."""
    store = context.store
    try:
        with store.locked(wait=False), store.change() as change:
            entries = store.holdout.open([seal for seal, _ in inspection.ciphertexts])
            store.holdout.record(change, key_use(store, "check", "look for stale entries and leaks"))
    except GoldsetError as error:
        raise SealedError(str(error)) from None
    return entries


def unchecked(inspection: Inspection, why: str) -> Finding:
    return Finding.warning(
        "holdout",
        f"Without the key, {count(len(inspection.subject.sealed), 'sealed entry')} could not be checked for stale "
        f"arguments and chunks, contradictions, paraphrases in the open split, or text in the agent's files. {why}",
    )
