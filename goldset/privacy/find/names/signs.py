"""What speaks for and against a word being part of a person's name."""

import math

from goldset.privacy.find.names import wording
from goldset.privacy.find.names.candidates import Word
from goldset.privacy.find.names.namesakes import single_namesakes
from goldset.privacy.find.names.passage import Passage
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import match_at, match_before, search
from goldset.privacy.words.lexicon import Lexicon


def signs(passage: Passage, word: Word) -> dict[str, float]:
    first, last = run_edge(word, "before"), run_edge(word, "after")
    return {"base": 1, **_of_model(word), **_of_word(word), **_of_phrase(passage, first, last)}


def _of_model(word: Word) -> dict[str, float]:
    return {
        "model: person": math.log((word.tag.person + 0.001) / (1.001 - word.tag.person)) / 6,
        "model: place": word.tag.place,
        "model: organisation or product": word.tag.other,
        "model: organisation or product, not in English": word.tag.other * word.known.is_foreign,
    }


def _of_word(word: Word) -> dict[str, float]:
    known, text, before, after = word.known, word.text, word.before, word.after
    is_everyday = known.is_everyday(text)
    return {
        "given name": known.is_given(text),
        "given name with no other meaning": known.is_given(text) and not is_everyday and fold(text) not in known.listed,
        "family name": fold(text) in known.family,
        "ends as names do": known.ends_as_name(text),
        "everyday word": is_everyday,
        "in the dictionary": not is_everyday and fold(text) in known.listed,
        "lower case": text.islower(),
        "capitals": not text.islower() and not text.istitle() and not match_at(r"Ma?c|\w['’]|De", text, 0),
        "short": len(text) < 4 and not any(o and _is_alike(word, o) for o in (before, after)),
        "after a given name": bool(before and _is_pair(known, before, word)),
        "beside another rare word": not is_everyday
        and any(
            o and o.is_candidate and o.text.istitle() == text.istitle() and not known.is_everyday(o.text)
            for o in (before, after)
        ),
        "beside an initial": any(other and _is_initial(other) for other in (before, after)),
    }


def _of_phrase(passage: Passage, first: Word, last: Word) -> dict[str, float]:
    text, known, after = passage.text, first.known, last.after

    def preceded(pattern: str) -> bool:
        return bool(match_before(pattern, text, first.start))

    def followed(pattern: str) -> bool:
        return bool(match_at(pattern, text, last.end))

    is_cued = preceded(wording.BEFORE_A_NAME)
    is_owned = not is_cued and (preceded(wording.OWNED) or (preceded(wording.ENGLISH_ARTICLE) and not known.is_foreign))
    is_before_noun = bool(after and known.is_everyday(after.text) and after.text.lower() not in wording.FUNCTION_WORDS)
    is_namesake = not single_namesakes().isdisjoint({fold(text[first.start : last.end]), fold(first.text)})
    return {
        "greeted or introduced": is_cued,
        "dealt with": preceded(wording.DEALT_WITH),
        "speaks or acts": followed(wording.ACTS) or preceded(wording.ASKED_ABOUT),
        "a line or a turn of its own": preceded(r"(?:^|\n)\W{0,4}") and followed(r"[.,]? *(?:$|\n|[:|<])"),
        "next to personal data": passage.touches_personal_data(first, last),
        "after an article": is_owned,
        "between an article and a noun": is_owned and is_before_noun,
        "after a verb of buying": preceded(wording.BOUGHT),
        "after a verb of using": preceded(wording.USED) and first is last,
        "unlisted, in talk of medicine": first is last and not known.is_name(first.text) and passage.is_about_medicine,
        "after a word of place": preceded(wording.OF_A_PLACE),
        "before a model number": followed(r"[ -](?:[A-Z]{0,4}-?\d{1,4}[A-Za-z]{0,3}\b(?![-/.: ]\d)|Pro\b)"),
        "before a capitalised word": bool(after and after.text.istitle() and len(after.text) > 1),
        "before a product": followed(wording.GOODS),
        "also a brand or a term": is_namesake and not preceded(wording.GREETED),
    }


def _is_alike(word: Word, other: Word) -> bool:
    return other.is_candidate and word.text.islower() == other.text.islower()


def _is_pair(known: Lexicon, given: Word, other: Word) -> bool:
    is_rare = not known.is_everyday(other.text) or (other.text.istitle() and fold(other.text) in known.family)
    return (
        known.is_given(given.text) and given.is_candidate and is_rare and given.text.islower() == other.text.islower()
    )


def _is_initial(word: Word) -> bool:
    return len(word.text) == 1 and not search(r"[aAIyeosxwu]", word.text)


def run_edge(word: Word, side: str) -> Word:
    """The end of the run of candidates that this one is in."""
    edge = word
    for _ in range(4):
        other = getattr(edge, side)
        if not other or not (_is_alike(word, other) or _is_initial(other)):
            break
        edge = other
    return edge
