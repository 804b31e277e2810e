"""How a turn of a trace is known again, without keeping anything from which its personal data could be guessed.

A hash of raw text would let anyone who sees the scrubbed text try candidates for the values. So a hash covers either
text with the values masked, or raw text together with a random id of the recorder's, which is stored nowhere.
"""

import re
from collections import defaultdict

from goldset.model.hashes import digest
from goldset.model.text import normalise
from goldset.model.trace import Trace, Turn

_UNGUESSABLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w=+/-]{16,}")
TELLING_WORDS = 8


class Fingerprints:
    """Those of one run. Turns that differ only in their personal values are numbered, so that none is lost."""

    def __init__(self) -> None:
        self._alike: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def of(self, raw: Trace, masked: Trace, index: int) -> str:
        if secret := _unguessable(raw.turns[index].id) or _unguessable(raw.id):
            return digest(secret, [turn.query for turn in raw.turns[: index + 1]])
        shape = _content(masked.turns[: index + 1])
        alike = self._alike[shape]
        return digest(shape, alike.setdefault(digest(raw.id, _content(raw.turns[: index + 1])), len(alike)))


def conversation_key(raw: Trace, masked: Trace) -> str:
    """The same for every turn of a conversation: its id, or else enough of its opening to tell it from others."""
    if secret := _unguessable(raw.conversation_id):
        return digest(secret)
    said: list[str] = []
    for turn in masked.turns:
        said += normalise(turn.query).split()
        if len(said) >= TELLING_WORDS or turn.observed.tool_calls:
            break
    return digest(said)


def _unguessable(id: str | None) -> str | None:
    return id if id and _UNGUESSABLE.fullmatch(id) else None


def _content(turns: list[Turn]) -> str:
    return digest([[turn.query, *(message.to_dict() for message in turn.messages)] for turn in turns])
