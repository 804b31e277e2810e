"""Which words are everyday ones, and which are people's names. The lists come from pyspellchecker and Faker."""

import json
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from goldset.privacy.spans import fold

# Counts in the dictionaries' corpus of subtitles, in which names occur too.
_FREQUENT = 12_000
_ATTESTED = 50


@dataclass(frozen=True)
class Lexicon:
    english: frozenset[str]
    foreign: frozenset[str]
    frequent: frozenset[str]
    given: frozenset[str]
    family: frozenset[str]

    def is_name(self, word: str) -> bool:
        return (folded := fold(word)) in self.given or folded in self.family

    def is_given(self, word: str) -> bool:
        return fold(word) in self.given

    def is_english(self, word: str) -> bool:
        return fold(word) in self.english

    def is_frequent(self, word: str) -> bool:
        return fold(word) in self.frequent

    def is_everyday(self, word: str) -> bool:
        """Whether it has a meaning besides any as a name, as "bill" and "will" do, and "john" doesn't."""
        return (folded := fold(word)) in self.english or folded in self.foreign


@cache
def lexicon() -> Lexicon:
    from goldset.inference.files import built_from

    recipe = f"words-{metadata.version('faker')}-{metadata.version('pyspellchecker')}.json"
    lists = json.loads(built_from(Path(__file__), recipe, _build).read_bytes())
    return Lexicon(**{name: frozenset(words.split("\n")) for name, words in lists.items()})


def _build() -> bytes:
    from spellchecker import SpellChecker

    given, family = ({fold(part) for name in _names(kind) for part in name.split()} for kind in ("first", "last"))
    names = given | family
    counts = {code: SpellChecker(language=code).word_frequency.dictionary for code in ("en", "de", "es", "fr", "pt")}
    frequent = {fold(word) for words in counts.values() for word, count in words.items() if count >= _FREQUENT}
    english = counts.pop("en")

    def inflects(word: str) -> bool:
        forms = (word.removesuffix("e") + "ing", word + word[-1] + "ing", word + "ly", word + "est")
        return any(english.get(form, 0) > _ATTESTED for form in forms) or english.get(word + "s", 0) > 400

    lists = {
        "english": {w for w, n in english.items() if w not in names or n >= _FREQUENT or inflects(w)},
        "foreign": {fold(w) for words in counts.values() for w, n in words.items() if n > _ATTESTED} - names | frequent,
        "frequent": frequent,
        "given": given,
        "family": family,
    }
    return json.dumps({name: "\n".join(sorted(words)) for name, words in lists.items()}).encode()


def _names(kind: str) -> Iterator[str]:
    for module in pkgutil.iter_modules(import_module("faker.providers.person").__path__):
        yield from names_of(module.name, kind)


def names_of(locale: str, kind: str) -> list[str]:
    """Faker's "first" or "last" names."""
    provider = import_module(f"faker.providers.person.{locale}").Provider
    lists = [getattr(provider, name) for name in dir(provider) if kind in name and "name" in name]
    return sorted({n for names in lists if isinstance(names, list | tuple | dict) for n in names if isinstance(n, str)})
