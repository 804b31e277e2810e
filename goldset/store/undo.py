"""The files of some cases before and after a change. It is never written down: it may hold what is now sealed."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from goldset.store.dataset import DatasetStore
from goldset.store.results import label_files


@dataclass
class Changes:
    before: dict[Path, bytes | None] = field(default_factory=dict)
    """None stands for no file."""
    after: dict[Path, bytes | None] = field(default_factory=dict)

    def overtaken(self) -> list[Path]:
        """The files that are no longer as the change left them."""
        return [path for path, content in self.after.items() if _content(path) != content]

    def created(self) -> list[Path]:
        return [path for path, content in self.before.items() if content is None]

    def revert(self, store: DatasetStore) -> None:
        with store.change() as change:
            for path, content in self.before.items():
                if content is None:
                    change.delete(path)
                else:
                    change.write(path, content)


@contextmanager
def watching(store: DatasetStore, ids: Collection[str], also: Iterable[Path] = ()) -> Iterator[Changes]:
    """Hold the lock, and note what happens to these cases meanwhile, even if it ends in an error."""
    changes = Changes()
    with store.locked():
        paths = [path for id in ids for path in _files(store, id)]
        paths += label_files(store.layout, [id for id in ids if id in store.entries])
        before = {path: _content(path) for path in (*paths, *also)}
        rejected = store.rejected()
        try:
            yield changes
        finally:
            before |= {store.layout.rejected / name: None for name in store.rejected() - rejected}
            after = {path: _content(path) for path in before}
            # A case's other files count too: if one appears later, the case has moved on.
            moved = {path.stem for path in before if before[path] != after[path]}
            changes.before = {path: content for path, content in before.items() if content != after[path]}
            changes.after = {path: content for path, content in after.items() if path.stem in moved}


def _files(store: DatasetStore, id: str) -> list[Path]:
    seal = store.holdout.seals.file(id)
    return [store.drafts.file(id), store.entries.file(id), seal, seal.with_suffix(".age")]


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
