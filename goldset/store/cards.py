"""What a list shows of each draft or entry. It is kept in memory only, since a draft may be sealed later."""

import hashlib
import re
import sys
from dataclasses import dataclass
from typing import Any, Self

from goldset.errors import InvalidError
from goldset.model.draft import Draft
from goldset.model.entry import Case
from goldset.model.fields import Tier, is_id
from goldset.progress import Progress, silent
from goldset.store.folder import Folder

_SHOWN = 200
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Card:
    id: str
    version: str
    query: str
    tier: Tier | None = None
    category: str = ""
    source: str = ""
    variant: str = ""
    family: str = ""
    tools: tuple[str, ...] = ()
    """Those that it expects, or else those that the agent called."""
    state: str = "unreadable"
    """A draft is `complete` or `incomplete`, and an entry `read` or `unread`."""
    failed: bool = False
    order: int = 0
    text: str = ""
    """What a search looks through, with its case folded."""
    words: tuple[str, ...] = ()
    """Those of the query and of the conversation's first message."""

    @classmethod
    def of(cls, case: Case, version: str) -> Self:
        labels, origin = case.metadata, case.provenance
        said = [message.content for message in case.history if message.role == "user"]
        seen, notes = (case.observed, case.notes) if isinstance(case, Draft) else (None, [])
        called = [call.tool for call in seen.tool_calls] if seen else []
        if isinstance(case, Draft):
            state = "incomplete" if case.missing else "complete"
        else:
            state = "unread" if origin.reviewed is False else "read"
        outcome = [seen.response, seen.error] if seen else []
        filing = [case.id, case.family, labels.category, *labels.tags, origin.variant]
        return cls(
            id=case.id,
            version=version,
            query=case.query[:_SHOWN],
            tier=labels.tier,
            category=labels.category,
            source=origin.source,
            variant=origin.variant or "",
            family=case.family,
            tools=tuple(case.tools() or called),
            state=state,
            failed=seen is not None and (bool(seen.error) or not case.has_expectation),
            order=(case.order or 0) if isinstance(case, Draft) else 0,
            text="\n".join(
                filter(None, [case.query, *said, *outcome, *notes, *case.tools(), *called, *filing])
            ).casefold(),
            words=tuple(map(sys.intern, set(_WORD.findall(" ".join([case.query, *said[:1]]).casefold())))),
        )


def file_version(folder: Folder[Any], id: str) -> str:
    """Changes when the file does. Empty if there is none."""
    try:
        return hashlib.sha256(folder.file(id).read_bytes()).hexdigest()[:16] if is_id(id) else ""
    except OSError:
        return ""


class Cards:
    """Those of one folder. Only files that changed since the last look are read."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[tuple[int, ...], Card]] = {}

    def current(self, folder: Folder[Any], progress: Progress = silent) -> dict[str, Card]:
        files, known = folder.files(), {}
        for done, (id, file) in enumerate(files.items(), 1):
            try:
                stat = file.stat()
            except OSError:  # Gone since the folder was listed.
                continue
            stamp = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            if (kept := self._known.get(id)) and kept[0] == stamp:
                known[id] = kept
            elif is_id(id):
                known[id] = stamp, _read(folder, id)
                progress("Reading", done, len(files))
        self._known = known
        return {id: card for id, (_, card) in known.items()}


def _read(folder: Folder[Any], id: str) -> Card:
    version = file_version(folder, id)  # First, so that a change in between shows as a conflict.
    try:
        return Card.of(folder.read(id), version)
    except InvalidError:
        return Card(id, version, f"{id}.json can't be read", text=id.casefold())
