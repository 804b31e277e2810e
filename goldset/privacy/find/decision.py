"""Decide, from all the evidence, which spans of a document are personal data.

1. `accepts` weighs each recognizer's claim against the marks of a business id.
2. `mentions` adds up the signs for each word that may be a name, and `names` leaves out the public figures.
   A birth date or a long number right after a name or an address belongs to it, and so do coordinates.
3. What was found once is found wherever else it occurs, unless it names a place or a product there.
4. `Exemptions` takes out what is allowed, reserved for examples, or already a surrogate.
"""

import ipaddress
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from goldset.model.provenance import ScanLevel
from goldset.privacy.find.business import BusinessData
from goldset.privacy.find.evidence import Claim, ClaimSource, TextEvidence
from goldset.privacy.find.labels.meaning import labels_in
from goldset.privacy.find.names import candidates, other_scripts, signs, weights, wording
from goldset.privacy.find.names.passage import NameMention, Passage, Word
from goldset.privacy.find.repeats import Repeats
from goldset.privacy.find.reserved import DOCUMENTATION_NETWORKS, is_reserved
from goldset.privacy.find.shapes.coordinates import EXACT_DECIMALS
from goldset.privacy.text.dates import LONG_AGO, is_impossible
from goldset.privacy.text.folding import fold
from goldset.privacy.text.literals import Literals
from goldset.privacy.text.patterns import WORD, match_at, match_before, matches, search
from goldset.privacy.text.spans import THING, TextSpan, Value, coverage, merged
from goldset.privacy.words.lexicon import lexicon
from goldset.privacy.words.name_parts import name_words, own_words

MIN_DISTINCTIVE_LENGTH = 7
"""A shorter value that recurs inside a business id does so by chance."""

MIN_SUPPORT = 0.1
"""A model that gives less than this doesn't speak for a name at all."""
MAX_ODDS_FROM_A_PUBLIC_NAME = 1.0
"""Enough to keep "Bohr had six sons" after Niels Bohr, and too little for "Austen has a fever" after Jane Austen."""
MAX_QUESTION_LENGTH = 80
"""A longer text that ends in a question mark is more than a question of general knowledge."""

_OWN_POSITION = r"(?i)\b(?:i|my|me)\b|home|user|customer|device|driver|current|gps|pick.?up|drop.?off|deliver"
_METHOD_CALL = r"[a-z_]+(?:\.[a-z_]+)+\("
"""As in `token = request.headers.get(…)`, where the code that reads a secret stands in its place."""
_PUBLIC_SERVERS = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9"}


def decide(
    texts: Sequence[TextEvidence], business: BusinessData, exemptions: "Exemptions", level: ScanLevel
) -> list[list[TextSpan]]:
    """Return the personal data in each text, in order and without overlaps."""
    found = [accepted_spans(evidence, business) for evidence in texts]
    beside_personal_data = any(
        exemptions.apply(evidence.text, spans) for evidence, spans in zip(texts, found, strict=True)
    )
    for evidence, spans, more in zip(texts, found, names(texts, level, beside_personal_data), strict=True):
        spans += more
        spans += _values_after(evidence, spans, business)

    if not any(span.kind != "coordinate" for spans in found for span in spans):
        found = [_own_positions(evidence, spans) for evidence, spans in zip(texts, found, strict=True)]

    repeats = repeats_of(texts, found, exemptions)
    for evidence, spans in zip(texts, found, strict=True):
        more = [span for span in repeats.find(evidence.field) if _is_the_same_value(evidence, span, repeats)]
        spans += [*more, *_values_after(evidence, more, business)]
    return [exemptions.apply(evidence.text, spans) for evidence, spans in zip(texts, found, strict=True)]


# Step 1: claims


def accepted_spans(evidence: TextEvidence, business: BusinessData) -> list[TextSpan]:
    if not evidence.claims:
        return []
    in_business_id = coverage(evidence.text, evidence.business_ids)
    return [claim.span for claim in evidence.claims if accepts(claim, evidence, in_business_id, business)]


def accepts(claim: Claim, evidence: TextEvidence, in_business_id: bytearray, business: BusinessData) -> bool:
    span = claim.span
    value = span.of(evidence.text)
    if claim.source is ClaimSource.USER:
        return True
    if span.kind == "ip" and not _points_at_someone(value):
        return False
    if span.kind == "birth_date" and is_impossible(value):
        return False
    if span.kind == "secret" and match_at(_METHOD_CALL, evidence.text, span.start):
        return False
    may_be_a_business_id = span.kind in ("account_id", "phone") or claim.source is ClaimSource.MODEL
    if may_be_a_business_id and business.is_id(value):
        return False
    if claim.source is ClaimSource.MODEL:
        return not any(in_business_id[span.start : span.end])
    if claim.source is ClaimSource.SHAPE and not value.startswith("+"):
        return not all(in_business_id[span.start : span.end])
    return True


def _points_at_someone(ip: str) -> bool:
    """A private or loopback address doesn't, nor does a public name server."""
    try:
        address = ipaddress.ip_address(ip.partition("/")[0])
    except ValueError:
        return False
    if any(address in network for network in DOCUMENTATION_NETWORKS):
        return True
    return address.is_global and not address.is_reserved and not address.is_multicast and ip not in _PUBLIC_SERVERS


# Step 2: names


def names(texts: Sequence[TextEvidence], level: ScanLevel, beside_personal_data: bool) -> Iterator[list[TextSpan]]:
    """Yield the names of private people in each text."""
    public = _public_names(texts, beside_personal_data) if level == "full" else set()
    for evidence in texts:
        spans: list[TextSpan] = []
        if evidence.passage:
            spans += _names_in_other_scripts(evidence.passage, level, beside_personal_data)
        for mention in evidence.mentions:
            is_public = mention.may_be_public and mention.folded in public
            if not is_public:
                spans.append(mention.span)
        yield spans


def _public_names(texts: Sequence[TextEvidence], beside_personal_data: bool) -> set[tuple[str, ...]]:
    """Return the folded names of public figures, characters and brands.

    One mention may have too little context, so the log odds of all mentions of a name are added up.
    A full name also counts for the surname alone, but only a little, since a private person may share it.
    """
    odds: defaultdict[tuple[str, ...], float] = defaultdict(float)
    from_full_names: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for evidence in texts:
        for mention in evidence.mentions:
            if not mention.may_be_public:
                continue
            found = signs.signs_of_a_private_person(mention, beside_personal_data=beside_personal_data)
            of_mention = weights.for_a_private_person(found)
            odds[mention.folded] += of_mention
            if len(mention.folded) > 1:
                from_full_names[mention.folded[-1:]] += of_mention
    for surname, total in from_full_names.items():
        odds[surname] += max(total, -MAX_ODDS_FROM_A_PUBLIC_NAME)
    return {name for name, total in odds.items() if total < 0}


def _names_in_other_scripts(passage: Passage, level: ScanLevel, beside_personal_data: bool) -> list[TextSpan]:
    """A name that only the lists find, in a lone question, is a public figure's unless the large model doubts it."""
    if passage.text.isascii():
        return []
    spans = list(other_scripts.certain_names(passage))
    is_question = passage.text.rstrip().endswith(("?", "؟")) and len(passage.text) < MAX_QUESTION_LENGTH
    is_doubted = any(word.score("private name") for word in passage.words)
    if level != "full" or beside_personal_data or is_doubted or not is_question:
        spans += other_scripts.listed_names(passage.text)
    return spans


def mentions(passage: Passage, level: ScanLevel) -> Iterator[NameMention]:
    """Yield the names of people, private or public, that are in Latin letters."""
    done = 0
    for word in passage.words:
        if not word.is_free or word.start < done:
            continue
        is_introduced = candidates.is_introduced(passage, word)
        is_certain = is_introduced or (passage.is_known_name(word) and not word.lexicon.is_everyday(word.text))
        if is_certain or (word.is_candidate and _is_a_name(passage, word, level)):
            words = candidates.whole_name(passage, word, is_introduced=is_introduced)
            done = words[-1].end
            if is_introduced:
                yield NameMention(passage, words, may_be_public=False)
            elif is_certain:
                if not all(map(passage.is_known_name, words)) and not passage.is_thing[word.start]:
                    yield NameMention(passage, words, may_be_public=False)  # Known words alone are left to step 3.
            elif not passage.follows(wording.INSTITUTION, words[-1]):
                is_greeted = passage.precedes(wording.GREETED, words[0])
                yield NameMention(passage, words, may_be_public=not is_greeted)


def _is_a_name(passage: Passage, word: Word, level: ScanLevel) -> bool:
    """Add up the signs. For a word that mostly means something else, such as "hope" or "Mars", lists aren't enough."""
    found = signs.signs_of_a_name(passage, word)
    means_something_else = (found["everyday word"] and found["lower case"]) or found["also a brand or a term"]
    has_wording = found["greeted or introduced"] or found["dealt with"] or found["has personal belongings"]
    has_a_model = max(word.score("named person"), word.score("private name")) >= MIN_SUPPORT
    if means_something_else and not has_wording and not has_a_model:
        return False
    return weights.for_a_name(found, level) > 0


def _values_after(evidence: TextEvidence, spans: Iterable[TextSpan], business: BusinessData) -> list[TextSpan]:
    """Return what people add to a name or an address without a label: a birth date, or a long number."""
    text = evidence.text
    values = []
    for span in spans:
        if span.kind == "name":
            date = match_at(rf"[ ,;(|-]{{1,3}}(?P<date>{LONG_AGO})", text, span.end)
            if date:
                values.append(TextSpan(date.start("date"), date.end("date"), "birth_date"))
        if span.kind in ("name", "address", "postcode") and not evidence.business_ids:
            between = r"(?: and| \d{4})?" if span.kind == "name" else r"(?:,? \w+){0,4}?"
            number = match_at(rf"{between},? (?P<number>\d{{9,12}})\b", text, span.end)
            if number and not labels_in(number[0]) and not business.is_id(number["number"]):
                values.append(TextSpan(number.start("number"), number.end("number"), "phone"))
    return values


def _own_positions(evidence: TextEvidence, coordinates: list[TextSpan]) -> list[TextSpan]:
    """Judge the coordinates of a document that has no other personal data. Those of a city or a sight stay."""
    if not coordinates or search(_OWN_POSITION, " ".join([*evidence.field.keys, evidence.text])):
        return coordinates
    return [span for span in coordinates if len(span.of(evidence.text).partition(".")[2]) >= EXACT_DECIMALS]


# Step 3: repeats


def repeats_of(texts: Sequence[TextEvidence], found: Sequence[list[TextSpan]], exemptions: "Exemptions") -> Repeats:
    values: dict[Value, None] = {}
    for evidence, spans in zip(texts, found, strict=True):
        for span in exemptions.apply(evidence.text, spans):
            values[span.of(evidence.text), span.kind] = None
    return Repeats(values)


def _is_the_same_value(evidence: TextEvidence, span: TextSpan, repeats: Repeats) -> bool:
    """Return whether text that equals a value found elsewhere stands for that value here."""
    field = evidence.field
    if field.form == "number":
        return span.of(field.text) == field.text
    if span.kind != "name":
        is_in_id = any(other.start <= span.start < other.end for other in evidence.business_ids)
        is_same_code = span.of(field.text) == field.text and not field.text.isdigit()
        return span.end - span.start >= MIN_DISTINCTIVE_LENGTH or not is_in_id or is_same_code
    if field.form == "key":
        return not field.text.islower() or not all(lexicon().is_everyday(word[0]) for word in matches(WORD, field.text))
    return not _names_a_thing(evidence, span, repeats)


def _names_a_thing(evidence: TextEvidence, span: TextSpan, repeats: Repeats) -> bool:
    """Return whether one word of a person's name is a place or a product here, as in "a flight to Austin"."""
    text = evidence.text
    word = span.of(text)
    if " " in word or repeats.has_name_beside(text, span) or match_at(r"['’]s\b", text, span.end):
        return False
    if evidence.announced == THING:
        return True
    things = [thing for thing in evidence.things if thing.start <= span.start < thing.end]
    if any(thing.end - thing.start > len(word) for thing in things):
        return True
    if match_before(wording.DEALT_WITH, text, span.start):
        return False
    if match_before(wording.TRAVEL_TO, text, span.start):
        return True
    if match_before(wording.ARTICLE_OF_A_PRODUCT, text, span.start):
        rest = match_at(wording.REST_OF_A_PRODUCT, text, span.end)
        if rest and (not rest["word"] or lexicon().is_english(rest["word"].lower())):
            return True
    if things:
        return bool(match_before(wording.BEFORE_A_THING, text, span.start))
    return fold(word) in lexicon().places and bool(match_before(wording.OF_A_PLACE, text, span.start))


# Step 4: exemptions


class Exemptions:
    def __init__(self, allowed: Literals, surrogates: Collection[str], *, keep_reserved: bool) -> None:
        self.surrogate_words = name_words(surrogates)
        self._surrogates = set(surrogates)
        self._keep_reserved = keep_reserved
        known = Literals((value, "") for value in surrogates)
        self._is_exempt = cache(lambda text: coverage(text, [*allowed.find(text), *known.find(text)]))

    def apply(self, text: str, spans: Sequence[TextSpan]) -> list[TextSpan]:
        """Return the spans that aren't exempt, in order and without overlaps."""
        if not spans:
            return []
        is_exempt = self._is_exempt(text)
        kept = []
        for span in _join_names(text, merged(spans)):
            value = span.of(text)
            if value in self._surrogates or (self._keep_reserved and is_reserved(value, span.kind)):
                continue
            if span.kind == "name":
                for word in (word.shifted(span.start) for word in own_words(value)):
                    if not is_exempt[word.start] and fold(word.of(text)) not in self.surrogate_words:
                        kept.append(word)
            elif any(text[index].isalnum() and not is_exempt[index] for index in range(span.start, span.end)):
                kept.append(span)
        return _join_names(text, kept)


def _join_names(text: str, spans: Iterable[TextSpan]) -> list[TextSpan]:
    """Make one span of the words of one name."""
    joined: list[TextSpan] = []
    for span in spans:
        if joined and span.kind == "name" and joined[-1].kind == "name":
            gap = text[joined[-1].end : span.start]
            if gap in (" ", "-") or (gap == ". " and match_before(r"\b\w\. ", text, span.start)):
                joined[-1] = joined[-1]._replace(end=span.end)
                continue
        joined.append(span)
    return joined
