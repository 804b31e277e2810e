"""What a release says about itself."""

from pydantic import Field

from goldset.model.base import Model
from goldset.model.facts import Counts
from goldset.model.settings import Versioned
from goldset.model.version import Version


class SplitCounts(Model):
    open: Counts = Field(description="The entries that anyone can load.")
    holdout: Counts = Field(description="The sealed entries.")


class Manifest(Versioned):
    """datasets/NAME/releases/vX.Y.Z/manifest.json."""

    dataset: str = Field(description="The dataset's name.")
    version: str = Field(pattern=r"^[0-9]+\.[0-9]+\.[0-9]+$", description="Such as 1.2.0.")
    agent_commit: str = Field(pattern=r"^[0-9a-f]{40,64}$", description="The agent's HEAD just before the release.")
    sha256: str = Field(description="The SHA-256 of entries.jsonl.")
    holdout_sha256: str | None = Field(description="The SHA-256 of holdout.jsonl, if any entry is sealed.")
    released_at: str = Field(description="When it was made, in UTC.")
    changes: list[str] = Field(description="How it differs from the release before it.")
    counts: SplitCounts = Field(description="Its make-up.")
    checks: list[str] = Field(description="The checks that ran.")
    unbalanced: str | None = Field(None, description="Why it was let through off balance.")
    entries: dict[str, str] = Field(description="For each open entry, a hash of what affects its grading.")
    holdout: dict[str, str] = Field(description="The same for each sealed entry.")

    @property
    def number(self) -> Version:
        return Version.parse(self.version)

    @property
    def tag(self) -> str:
        return f"goldset/{self.dataset}/v{self.version}"

    @property
    def capabilities(self) -> set[str]:
        return {*self.counts.open.capabilities, *self.counts.holdout.capabilities}
