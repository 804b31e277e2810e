"""Make the lexicon's word lists from those of pyspellchecker and Faker."""

import pkgutil
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from importlib import import_module, metadata
from pathlib import Path

from msgspec import json

from goldset.privacy.text.folding import fold

MIN_FREQUENT_COUNT = 12_000
"""How often a frequent word occurs in the subtitles that the dictionaries were made from. Few names occur so often."""
UNATTESTED_COUNT = 50
"""The count that the dictionaries give a word which the subtitles lack."""
MIN_COMPOUND_LENGTH = 9
"""A German word of this length counts even so, since subtitles lack most compounds."""
NAME_ENDING_LENGTHS = (3, 4)
MIN_NAMES_WITH_AN_ENDING = 6
"""Fewer names may share an ending by chance."""

_LANGUAGES = ("en", "de", "es", "fr", "pt", "it", "nl")
_ENDINGS = ("s", "es", "ed", "ing", "er", "est", "ly", "y", "less", "ness", "able", "al", "ment", "ion")
_BEGINNINGS = ("re", "un", "non", "pre", "sub", "auto", "multi")


def stems_of(word: str) -> Iterator[str]:
    """Yield what an English word may be derived from. Most of what is yielded is no word."""
    for ending in _ENDINGS:
        if not word.endswith(ending):
            continue
        stem = word.removesuffix(ending)
        yield stem
        yield stem + "e"  # making
        if stem.endswith("i"):
            yield stem[:-1] + "y"  # happily
        if stem[-1:] == stem[-2:-1]:
            yield stem[:-1]  # running
    for beginning in _BEGINNINGS:
        if word.startswith(beginning):
            yield word.removeprefix(beginning)


def word_lists() -> dict[str, Container[str]]:
    """Return the lists by name. Making them takes many seconds, so they are kept in the user's cache."""
    from goldset.inference.files import built_from

    recipe = f"words-{metadata.version('faker')}-{metadata.version('pyspellchecker')}.json"
    cached = built_from(Path(__file__), recipe, lambda file: file.write(_build()))
    lists: dict[str, Container[str]] = {}
    for name, lines in json.decode(cached.read_bytes()).items():
        lists[name] = SortedLines(lines) if name == "foreign" else frozenset(lines.split("\n"))
    return lists


class SortedLines:
    """A text with one word to a line, in order, which is searched as it is.

    The foreign list is too long and too seldom read to be worth splitting, which every scan would wait for.
    """

    def __init__(self, text: str) -> None:
        self._text = text + "\n"

    def __contains__(self, word: object) -> bool:
        positions = range(len(self._text))
        position = bisect_left(positions, str(word), key=self._line_at)
        return position in positions and self._line_at(position) == word

    def _line_at(self, position: int) -> str:
        start = self._text.rfind("\n", 0, position) + 1
        end = self._text.index("\n", position)
        return self._text[start:end]


def _build() -> bytes:
    """Return the lists as JSON, each as one string with a word to a line."""
    from spellchecker import SpellChecker

    given = _name_words("first")
    family = _name_words("last")
    names = given | family

    frequent: set[str] = set()
    foreign: set[str] = set()
    counts_by_language = {code: SpellChecker(language=code).word_frequency.dictionary for code in _LANGUAGES}
    for language, counts in counts_by_language.items():
        for word, count in counts.items():
            if count >= MIN_FREQUENT_COUNT:
                frequent.add(fold(word))
            is_compound = language == "de" and len(word) >= MIN_COMPOUND_LENGTH
            if language != "en" and (count > UNATTESTED_COUNT or is_compound):
                foreign.add(fold(word))

    listed = set(counts_by_language["en"])
    english = _english_words(counts_by_language["en"], names)
    lists = {
        "english": english,
        "listed": listed - english,
        "foreign": (foreign - names - listed) | frequent,
        "frequent": frequent,
        "given": given,
        "family": family,
        "places": {fold(place) for place in _places()},
        "name_endings": _name_endings(names, english | foreign),
    }
    as_lines = {name: "\n".join(sorted(words)) for name, words in lists.items()}
    return json.encode(as_lines)


def _english_words(counts: Mapping[str, int], names: set[str]) -> set[str]:
    """Return the words of the dictionary that are surely no proper nouns."""
    words = _inflected(counts, names)
    for word, count in counts.items():
        if count >= MIN_FREQUENT_COUNT:
            words.add(word)
        if word.endswith(("n't", "'ve", "'re")):
            words.add(word.replace("'", ""))  # dont
        if word.endswith("n't") and word.removesuffix("'t") not in names:
            words.add(word.removesuffix("'t"))  # didn
    return words


def _inflected(dictionary: Mapping[str, int], names: set[str]) -> set[str]:
    """Return the words that have a stem or a derived form. A name needs two forms, since Adam has Adams."""
    words = set()
    form_counts: Counter[str] = Counter()
    for word in dictionary:
        if "'" in word or word in names:
            continue
        stems = {stem for stem in stems_of(word) if stem in dictionary}
        form_counts.update(stems)
        if stems:
            words.add(word)
    for stem, count in form_counts.items():
        if count > 1 or stem not in names:
            words.add(stem)
    return words


def _name_endings(names: set[str], words: set[str]) -> set[str]:
    """Return the endings that more names have than words."""
    of_names = _count_endings(names)
    of_words = _count_endings(words)
    return {
        ending for ending, count in of_names.items() if count >= MIN_NAMES_WITH_AN_ENDING and count > of_words[ending]
    }


def _count_endings(words: set[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for length in NAME_ENDING_LENGTHS:
        counts.update(word[-length:] for word in words if len(word) > length)
    return counts


def _name_words(kind: str) -> set[str]:
    """Return the folded words of Faker's "first" or "last" names, of all locales."""
    words = set()
    for locale in pkgutil.iter_modules(import_module("faker.providers.person").__path__):
        for name in names_of(locale.name, kind):
            words.update(fold(name).split())
    return words


def _places() -> Iterator[str]:
    for _latitude, _longitude, town, *_ in import_module("faker.providers.geo").Provider.land_coords:
        yield town
    for country in import_module("faker.providers.date_time").Provider.countries:
        yield country.name
        yield country.capital
        for zone in country.timezones:
            yield zone.split("/")[-1].replace("_", " ")  # America/New_York
    american = import_module("faker.providers.address.en_US").Provider
    yield from american.states
    yield from american.countries


def names_of(locale: str, kind: str) -> list[str]:
    """Return Faker's "first" or "last" names of one locale."""
    provider = import_module(f"faker.providers.person.{locale}").Provider
    names: set[str] = set()
    for attribute in dir(provider):
        if kind not in attribute or "name" not in attribute:
            continue
        values = getattr(provider, attribute)
        if isinstance(values, list | tuple | dict):
            names.update(value for value in values if isinstance(value, str))
    return sorted(names)
