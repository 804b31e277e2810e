"""A parent as the rules see it: its language, and which parts of its query may be changed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from goldset.model.entry import Entry
from goldset.model.json_values import leaves
from goldset.model.phrases import user_messages
from goldset.model.tools import Toolbox
from goldset.synth.language import language_of, words_in
from goldset.synth.rules.phrases import NEUTRAL, PHRASES, Phrases

_QUOTED = r"```.*?```|`[^`]*`|\"[^\"]*\"|[“„][^“”]*(?:[”“]|\Z)|«[^»]*»?|「[^」]*」?|(?<!\w)['‘].*?(?:['’](?!\w)|\Z)"
"""An opening mark with no closing one takes the rest. Searching anew from each such mark would be quadratic."""
_CODED = r"(?<!\S)\S*?(?:[\d@#_/\\=<>{}$%+]|\w[.:]\w)(?:\S*[^\s.,;:!?])?"
_NAME = r"(?<=[^\s.!?] )(?!I\b)[A-ZÀ-Þ][\w-]*|\b\w+[A-Z]\w*"
_LITERAL = [re.compile(pattern, re.DOTALL) for pattern in (_QUOTED, _CODED, _NAME)]
_MATERIAL = re.compile(r"(?:[:：]\s+(?=(?:[^\s\d]+\s+){2}\S)|\n).*", re.DOTALL)


@dataclass
class Seed:
    entry: Entry
    toolbox: Toolbox

    @property
    def query(self) -> str:
        return self.entry.query.strip()

    @property
    def opens_conversation(self) -> bool:
        return all(message.role != "user" for message in self.entry.history)

    @cached_property
    def said(self) -> str:
        """All that the user has said."""
        return "\n".join(user_messages(self.entry))

    @cached_property
    def language(self) -> str | None:
        return language_of(self.query if len(words_in(self.query)) > 3 else self.said)

    @property
    def phrases(self) -> Phrases:
        return PHRASES.get(self.language or "", NEUTRAL)

    @property
    def ends_in_material(self) -> bool:
        """Whether words at the end would be read as part of a text to send, translate or sum up."""
        return bool(_MATERIAL.search(self.query))

    def rewrite(self, text: str, pattern: str, replace: Callable[[re.Match[str]], str]) -> str:
        """`re.sub` that leaves values, ids, names and quoted text alone. `text` is the query or a variant of it."""
        fixed = self._fixed_in_query if text == self.query else self._fixed(text)
        return re.sub(pattern, lambda m: replace(m) if fixed.isdisjoint(range(*m.span())) else m[0], text)

    def free(self, pattern: str) -> list[re.Match[str]]:
        """The matches in the query that may be changed."""
        fixed = self._fixed_in_query
        return [match for match in re.finditer(pattern, self.query) if fixed.isdisjoint(range(*match.span()))]

    def keeps_values(self, text: str) -> bool:
        return all(value in text for value in self._values if value in self.query)

    @cached_property
    def _fixed_in_query(self) -> set[int]:
        return self._fixed(self.query)

    def _fixed(self, text: str) -> set[int]:
        values = (re.compile(rf"(?<![A-Za-z]){re.escape(v)}(?![A-Za-z])", re.IGNORECASE) for v in self._values)
        patterns = *_LITERAL, _MATERIAL, *values
        return {place for pattern in patterns for match in pattern.finditer(text) for place in range(*match.span())}

    @cached_property
    def _values(self) -> set[str]:
        query = self.query.casefold()
        return {value for value in self._all_values() if value.strip() and value.casefold() in query}

    def _all_values(self) -> Iterator[str]:
        yield from (*self.entry.provenance.surrogates, *self.entry.user_response.contains)
        for call in self.entry.calls():
            yield from call.validation.contains_keywords
            yield from (str(value) for value in leaves(call.params))
            yield from (w for value in leaves(call.compared_params) for w in re.findall(r"[^\W_]{3,}", str(value)))
