"""What a field's place in its document says about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from string import ascii_uppercase

from goldset.privacy.document import Field
from goldset.privacy.labels import key_words, kind_of_keys, kind_of_label, names_a_thing
from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import is_a, matches, search
from goldset.privacy.tables import headings
from goldset.privacy.vocabulary import BUSINESS

_MESSAGE_KEYS = ("content", "query", "text", "response", "message")
_CASE_IDS = r"\b(?:order|item|product|sku|booking|reservation|tracking|invoice|ticket)s?(?: ids?| numbers?)?$"
_LOCATOR = r"[A-Z]{6}\b"
_BOOKED = (
    r"(?i:\b(?:booking|reservation|confirmation|locator|pnr|buchung|reserva|réservation)\w*"
    r"(?: (?:ids?|codes?|numbers?|references?|is|are|ist|es|est|é)\b)*)[:,]? #?"
    rf"(?:(?P<code>{_LOCATOR})(?:,? and |, )?)++(?! \p{{Lu}}{{2}})"
)


def announced_kinds(fields: Sequence[Field]) -> list[str | None]:
    """For each field, the kind that its keys or its column's heading announce."""
    kinds = [_of_key(field) if field.form == "key" else kind_of_keys(*_place(field)) for field in fields]
    rows = defaultdict(list)
    for place, field in enumerate(fields):
        if field.row is not None:
            rows[field.row].append(place)
    by_width: dict[int, tuple[list[int], list[str | None]]] = {}
    for row in rows.values():
        if any(columns := headings([fields[place].text for place in row])):
            by_width.setdefault(len(row), (row, columns))
    for row in rows.values():
        heading, columns = by_width.get(len(row), (row, []))
        for place, kind in zip(row, columns if heading is not row else [], strict=False):
            is_word = fields[place].text.isidentifier() and kind_of_label(fields[place].text)
            kinds[place] = kinds[place] if is_word else kind or kinds[place]
    return kinds


def _place(field: Field) -> tuple[tuple[str, ...], frozenset[str]]:
    """Siblings matter only beside a name, and an object may have thousands."""
    is_name = field.keys and len(field.siblings) < 200 and search(r"(?i)n[ao]m|title", field.keys[-1])
    return field.keys[-2:], frozenset(field.siblings if is_name else ())


def _of_key(field: Field) -> str | None:
    """The keys of `{"customers": {...}}` are customers."""
    owner = kind_of_label(field.keys[-1].removesuffix("s")) if field.keys and field.keys[-1].endswith("s") else None
    return "account_id" if owner in ("role", "account_id") and search(r"\d{3}", field.text) else None


def things(fields: Sequence[Field], kinds: Sequence[str | None]) -> set[str]:
    """What the document itself calls a product, a company or a place, and the words of its keys."""
    short = (f for f, kind in zip(fields, kinds, strict=True) if kind in (None, BUSINESS) and len(f.text) < 60)
    named = {field.text for field in short if field.form == "text" and names_a_thing(*_place(field))}
    return (
        named
        | set(_locators(fields))
        | {
            field.text
            for field in fields
            if field.form == "key" and field.text.islower() and lexicon().is_frequent(field.text)
        }
    )


def _locators(fields: Sequence[Field]) -> Iterator[str]:
    """Booking codes without a digit, which read like surnames in capitals."""
    for field in fields:
        if field.keys and is_a(_LOCATOR, field.text) and search(_CASE_IDS, key_words(field.keys[-1])):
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


def exchanges(fields: Sequence[Field]) -> Iterator[tuple[str, int]]:
    """Each question, with the position of the short message that answers it."""
    messages = [i for i, f in enumerate(fields) if f.form == "text" and f.keys and f.keys[-1] in _MESSAGE_KEYS]
    if queries := [i for i in messages if fields[i].path == ("query",)]:
        messages = [*(i for i in messages if fields[i].path[0] == "history"), *queries]
    for asking, answering in pairwise(messages):
        question = fields[asking].text[-300:]
        if len(fields[answering].text) < 200 and search(r"(?i)\?|please|bitte|por favor|veuillez", question):
            yield question, answering
