"""Which release goes with a commit of the agent."""

from goldset.errors import GoldsetError, NotFoundError
from goldset.model.manifest import Manifest
from goldset.model.settings import DatasetSettings
from goldset.store.git import Git
from goldset.store.releases import MANIFEST, Releases
from goldset.store.yaml_files import read_settings

_SHORTEST_HASH = 7


def release_at(releases: Releases, revision: str, wanted: str | None = None) -> Manifest:
    """The newest release that was made at or before the commit. It never guesses."""
    layout = releases.layout
    settings = read_settings(DatasetSettings, layout.settings, layout.show(layout.settings))
    own, agent = Git(layout.root), Git(layout.root / settings.agent_repo)
    candidates = list(releases.newest_first(wanted))
    if not (commit := agent.resolve(revision)):
        return _by_hash_alone(candidates, revision, agent)
    together = own.top() == agent.top()
    for manifest in candidates:
        # A squash merge drops the recorded commit from history, but then the manifest itself is in the commit.
        merged = together and own.holds(commit, layout.show(layout.release(manifest.version) / MANIFEST))
        if merged or agent.is_ancestor(manifest.agent_commit, commit):
            return manifest
        if agent.is_shallow() and not agent.is_ancestor(commit, manifest.agent_commit):
            raise _too_shallow(f"whether v{manifest.version} was released before {revision}")
    raise NotFoundError(f"{layout.name} has no release that was made at or before the agent's commit {revision}.")


def _by_hash_alone(candidates: list[Manifest], revision: str, agent: Git) -> Manifest:
    """A commit that git doesn't have is still known if a manifest names it."""
    for manifest in candidates:
        if len(revision) >= _SHORTEST_HASH and manifest.agent_commit.startswith(revision.lower()):
            return manifest
    if agent.is_shallow():
        raise _too_shallow(f"where {revision!r} lies in the agent's history")
    if not agent.top():
        raise NotFoundError(f"No release names {revision!r}, and the agent's repository isn't at {agent.folder}.")
    raise NotFoundError(f"{revision!r} is no commit of the agent's repository.")


def _too_shallow(question: str) -> GoldsetError:
    return NotFoundError(f"This shallow clone can't tell {question}. Run git fetch --unshallow, or give a version.")
