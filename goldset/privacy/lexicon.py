"""Which words are everyday ones, and which are people's names. The lists come from pyspellchecker and Faker."""

import json
import pkgutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from goldset.privacy.spans import fold, is_a

# Counts in the dictionaries' corpus of subtitles, in which names occur too.
_FREQUENT = 12_000
_ATTESTED = 50
_LANGUAGES = ("en", "de", "es", "fr", "pt", "it", "nl")
_ENDINGS = ("s", "es", "ed", "ing", "er", "est", "ly", "y", "less", "ness", "able", "al", "ment", "ion")
_BEGINNINGS = ("re", "un", "non", "pre", "sub", "auto", "multi")


@dataclass(frozen=True)
class Lexicon:
    english: frozenset[str]
    """Words that inflect, as names don't."""
    listed: frozenset[str]
    """The rest of the English dictionary, in which rare words and proper nouns are mixed."""
    foreign: frozenset[str]
    frequent: frozenset[str]
    given: frozenset[str]
    family: frozenset[str]
    name_endings: frozenset[str]
    places: frozenset[str]
    is_foreign: bool = False
    """Whether to read compounds and verb forms, which in English text are more often surnames."""

    def is_name(self, word: str) -> bool:
        return (folded := fold(word)) in self.given or folded in self.family

    def is_given(self, word: str) -> bool:
        return fold(word) in self.given

    def is_english(self, word: str) -> bool:
        folded = word.lower()
        if folded in self.english:
            return True
        if not word.islower() or self.is_name(word):
            return False
        return folded in self.listed or any(stem in self.english for stem in _stems(folded) if len(stem) > 3)

    def is_frequent(self, word: str) -> bool:
        return fold(word) in self.frequent

    def is_everyday(self, word: str) -> bool:
        """Whether it has a meaning besides any as a name, as "bill" and "will" do, and "john" doesn't."""
        folded = fold(word)
        if folded in self.foreign or self.is_english(word):
            return True
        if not self.is_foreign or len(word) >= 30 or self.is_name(word):
            return False
        if word.islower() and any(form in self.frequent and not self.is_name(form) for form in _base_forms(folded)):
            return True
        halves = ((folded[:cut], folded[cut:]) for cut in range(5, len(folded) - 3))
        return any(a in self.foreign and (b in self.foreign or b in self.frequent) for a, b in halves)

    def for_words(self, words: Iterable[str], around: "Lexicon | None" = None) -> "Lexicon":
        """In English text, "nina" and "ravi" are names, whatever they mean in Spanish and French.

        A part of a text is in the language `around` it, unless its own words clearly say otherwise.
        """
        frequent = [folded for word in words if (folded := fold(word)) in self.frequent]
        foreign = [word for word in frequent if word not in self.english]
        is_foreign = len(foreign) * 3 > len(frequent)
        if around:
            telling = sum(not self.is_name(word) for word in foreign)
            if not (telling > 1 if is_foreign else not telling and len(frequent) > 5):
                return around
        return self._all_languages if is_foreign else self._english_only

    @cached_property
    def _all_languages(self) -> "Lexicon":
        return replace(self, is_foreign=True)

    @cached_property
    def _english_only(self) -> "Lexicon":
        return replace(self, foreign=frozenset(), frequent=self.frequent & self.english)

    def ends_as_name(self, word: str) -> bool:
        return any(fold(word)[-size:] in self.name_endings for size in (3, 4))


def _stems(word: str) -> Iterator[str]:
    for ending in (ending for ending in _ENDINGS if word.endswith(ending)):
        stem = word.removesuffix(ending)
        yield from (stem, stem + "e", stem[:-1] + "y" if stem.endswith("i") else stem)
        yield from [stem[:-1]] if stem[-1:] == stem[-2:-1] else []
    yield from (word.removeprefix(beginning) for beginning in _BEGINNINGS if word.startswith(beginning))


def _base_forms(word: str) -> Iterator[str]:
    """What the dictionaries list for "c'est" and "quiero": the word without its elided one, and the infinitive."""
    if elided := is_a(r"(?:[cdjlmnst]|qu)['’](.+)", word):
        yield (word := elided[1])
    if verb := is_a(r"(\w{3,}?)(?:g?o|[aei]mos|[ae]n?|i?ei|ou|aba|[aei]ria|[ei]rais)", word):
        stems = verb[1], verb[1].replace("ie", "e"), verb[1].replace("ue", "o")
        yield from (stem + ending for stem in stems for ending in ("ar", "er", "ir"))


@cache
def lexicon() -> Lexicon:
    from goldset.inference.files import built_from

    recipe = f"words-{metadata.version('faker')}-{metadata.version('pyspellchecker')}.json"
    lists = json.loads(built_from(Path(__file__), recipe, _build).read_bytes())
    sets: dict[str, Any] = {name: frozenset(words.split("\n")) for name, words in lists.items()}
    return Lexicon(**sets)


def _build() -> bytes:
    from spellchecker import SpellChecker

    given, family = ({fold(part) for name in _names(kind) for part in name.split()} for kind in ("first", "last"))
    names = given | family
    counts = {code: SpellChecker(language=code).word_frequency.dictionary for code in _LANGUAGES}
    frequent = {fold(word) for words in counts.values() for word, count in words.items() if count >= _FREQUENT}
    listed = counts.pop("en")
    english = _inflected(listed, names)
    foreign = {fold(word) for words in counts.values() for word, count in words.items() if count > _ATTESTED}
    foreign |= {fold(word) for word in counts["de"] if len(word) > 8}
    lists = {
        "english": english,
        "listed": listed.keys() - english,
        "foreign": foreign - names - listed.keys() | frequent,
        "frequent": frequent,
        "given": given,
        "family": family,
        "places": {fold(place) for place in _places()},
        "name_endings": _telling_endings(names, english | foreign),
    }
    return json.dumps({name: "\n".join(sorted(words)) for name, words in lists.items()}).encode()


def _inflected(counts: Mapping[str, int], names: set[str]) -> set[str]:
    """Words that have a stem or a derived form. A name needs two forms, since Adam has Adams."""
    stems = {word: {stem for stem in _stems(word) if stem in counts} for word in counts if "'" not in word}
    forms = Counter(stem for word, found in stems.items() if word not in names for stem in found)
    words = {word for word in stems if (forms[word] > 1 if word in names else forms[word] or stems[word])}
    contractions = {word.replace("'", "") for word in counts if word.endswith(("n't", "'ve", "'re"))}
    negations = {word.removesuffix("'t") for word in counts if word.endswith("n't")} - names
    return words | contractions | negations | {word for word, count in counts.items() if count >= _FREQUENT}


def _telling_endings(names: set[str], words: set[str]) -> set[str]:
    of_names, of_words = (Counter(w[-n:] for w in group for n in (3, 4) if len(w) > n) for group in (names, words))
    return {ending for ending, count in of_names.items() if count >= 6 and count > of_words[ending]}


def _names(kind: str) -> Iterator[str]:
    for module in pkgutil.iter_modules(import_module("faker.providers.person").__path__):
        yield from names_of(module.name, kind)


def _places() -> Iterator[str]:
    yield from (place[2] for place in import_module("faker.providers.geo").Provider.land_coords)
    for country in import_module("faker.providers.date_time").Provider.countries:
        zones = (zone.split("/")[-1].replace("_", " ") for zone in country.timezones)
        yield from (country.name, country.capital, *zones)
    english = import_module("faker.providers.address.en_US").Provider
    yield from (*english.states, *english.countries)


def names_of(locale: str, kind: str) -> list[str]:
    """Faker's "first" or "last" names."""
    provider = import_module(f"faker.providers.person.{locale}").Provider
    lists = [getattr(provider, name) for name in dir(provider) if kind in name and "name" in name]
    return sorted({n for names in lists if isinstance(names, list | tuple | dict) for n in names if isinstance(n, str)})
