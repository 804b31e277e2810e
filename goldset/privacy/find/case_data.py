"""What a document itself calls an order, a product or a place. A case needs these, so they stay."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from string import ascii_uppercase

from goldset.privacy.find.labels.json_keys import place_of
from goldset.privacy.find.labels.meaning import key_words, names_a_thing
from goldset.privacy.find.labels.tables import things_in_cells
from goldset.privacy.text.document import Field
from goldset.privacy.text.patterns import fullmatch, matches, search
from goldset.privacy.text.spans import BUSINESS, Span, merged
from goldset.privacy.words.lexicon import lexicon

_CASE_IDS = r"\b(?:order|item|product|sku|booking|reservation|tracking|invoice|ticket)s?(?: ids?| numbers?)?$"
_TOWN = r"\W{1,4}\p{L}+(?:,? [A-Z]{2,3})?\W{1,4}"
_LOCATOR = r"[A-Z]{6}\b"
_BOOKED = (
    r"(?i:\b(?:booking|reservation|confirmation|locator|pnr|buchung|reserva|réservation)\w*"
    r"(?: (?:ids?|codes?|numbers?|references?|is|are|ist|es|est|é)\b)*)[:,]? #?"
    rf"(?:(?P<code>{_LOCATOR})(?:,? and |, )?)++(?! \p{{Lu}}{{2}})"
)


def things(fields: Sequence[Field], kinds: Sequence[str | None]) -> set[str]:
    """What the document itself calls a product, a company or a place, and the words of its keys."""
    short = (f for f, kind in zip(fields, kinds, strict=True) if kind in (None, BUSINESS) and len(f.text) < 60)
    named = {field.text for field in short if field.form == "text" and names_a_thing(*place_of(field))}
    in_tables = {cell for text in {field.text for field in fields} for cell in things_in_cells(text) if len(cell) < 60}
    keys = {field.text for field in fields if field.form == "key" and field.text.islower()}
    return {*named, *in_tables, *_locators(fields), *filter(lexicon().is_frequent, keys)}


def towns(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """One word between a street line and its postcode. Two might be the addressee."""
    for left, right in pairwise(merged(spans)):
        if (left.kind, right.kind) == ("address", "postcode") and fullmatch(_TOWN, text[left.end : right.start]):
            yield Span(left.end, right.start, BUSINESS)


def _locators(fields: Sequence[Field]) -> Iterator[str]:
    """Booking codes without a digit, which read like surnames in capitals."""
    for field in fields:
        if field.keys and fullmatch(_LOCATOR, field.text) and search(_CASE_IDS, key_words(field.keys[-1])):
            yield field.text
        elif len(field.text) > 9 and search(_LOCATOR, field.text):
            codes = (code for match in matches(_BOOKED, field.text) for code in match.captures("code"))
            yield from (code for code in codes if not lexicon().is_name(code))


def case_ids(fields: Sequence[Field]) -> set[str]:
    """The order numbers and the like that keys name, which prose may mention with no label or a misleading one."""
    keyed = [field for field in fields if field.keys and field.form != "key" and len(field.text) < 40]
    keys = {key for key in {field.keys[-1] for field in keyed} if search(_CASE_IDS, key_words(key))}
    ids = {field.text.lstrip("#") for field in keyed if field.keys[-1] in keys}
    return ids | {code.lstrip(ascii_uppercase + "-") for code in ids}
