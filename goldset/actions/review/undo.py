"""Take back the steps of a review, the last one first."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from goldset.errors import RefusedError
from goldset.store.dataset import DatasetStore
from goldset.store.undo import Changes, watching

_MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    what: str
    """Such as "approval"."""
    ids: Sequence[str]
    changes: Changes = field(default_factory=Changes)


class History:
    def __init__(self) -> None:
        self._steps: deque[Step] = deque(maxlen=_MOST_STEPS)

    @property
    def last(self) -> Step | None:
        return self._steps[-1] if self._steps else None

    def add(self, step: Step) -> None:
        self._steps.append(step)

    @contextmanager
    def step(self, store: DatasetStore, what: str, ids: Sequence[str], also: Iterable[Path] = ()) -> Iterator[None]:
        """What happens to these cases inside the block is one step, unless nothing does."""
        changes = Changes()
        try:
            with watching(store, ids, also) as changes:
                yield
        finally:
            if changes.before:
                self.add(Step(what, ids, changes))

    def undo(self, store: DatasetStore) -> Step:
        """A step that can't be undone is dropped, so that those before it can be reached."""
        if not self._steps:
            raise RefusedError("There is nothing to undo.")
        with store.locked():
            step = self._steps.pop()
            if why := _obstacle(store, step.changes):
                raise RefusedError(f"The {step.what} can't be undone: {why}.")
            step.changes.revert(store)
        return step


def _obstacle(store: DatasetStore, changes: Changes) -> str | None:
    if overtaken := changes.overtaken():
        return f"{store.layout.show(overtaken[0])} has changed since"
    # Once git has it, a sealed entry may only be read on the record, and an open one must never be sealed.
    folders = store.layout.entries, store.layout.holdout
    if new := {store.layout.show(path) for path in changes.created() if path.parent in folders}:
        tracked = store.git.ask("ls-files", "--", *map(store.layout.show, folders)) or ""
        if known := new.intersection(tracked.splitlines()):
            return f"git has {min(known)} by now. To drop the entry: goldset remove {Path(min(known)).stem}"
    return None
