"""The record of every use of a holdout key, and the budget that it enforces."""

from collections.abc import Iterable

from goldset.model.settings import Versioned


class KeyUse(Versioned):
    """One line of holdout/NAME/ledger.jsonl."""

    at: str
    who: str
    action: str
    reason: str
    agent_commit: str | None
    agent_dirty: bool = False
    """The agent had uncommitted changes, so the commit doesn't quite say what was tried."""
    major: int
    """The dataset's major version at the time. Each has a budget of its own."""
    over_budget: bool = False

    @property
    def spends(self) -> bool:
        """Whether it told someone how the agent does on the holdout, or what is in it."""
        return self.action in ("open", "run")


def spent(ledger: Iterable[KeyUse], major: int) -> set[str | None]:
    """The agent commits that the holdout has been used on during a major version."""
    return {use.agent_commit for use in ledger if use.spends and use.major == major}
