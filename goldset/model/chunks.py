"""The agent's retrieval index, as far as expectations refer to it."""

import re
from dataclasses import dataclass, field

from goldset.model.hashes import digest

_POSITION = re.compile(r"(#.*|[-_:./ ]+((chunk|part|page|section|[cps])[-_:./ ]*)?\d+)$", re.IGNORECASE)


@dataclass(frozen=True)
class ChunkIndex:
    """Empty where the dataset names no index."""

    texts: dict[str, str | None] = field(default_factory=dict)
    """Each chunk by its id, with its text where the index has it."""
    documents: dict[str, str] = field(default_factory=dict)
    """The document of each chunk that names one."""
    _hashes: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def text_hash(self, id: str) -> str | None:
        """It is stored with an entry, so this definition is part of the format. Spacing doesn't count."""
        if id not in self._hashes and (text := self.texts.get(id)) is not None:
            self._hashes[id] = digest(text.split())[:16]
        return self._hashes.get(id)

    def document(self, id: str) -> str:
        """Where the index doesn't say, the id without its position: "kb#4" and "kb_004" are of "kb"."""
        return self.documents.get(id) or _POSITION.sub("", id) or id
