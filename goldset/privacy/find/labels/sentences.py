"""Numbers and codes in prose that the words around them give away."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from goldset.privacy.find.labels.meaning import Label, labels_in
from goldset.privacy.find.labels.values import as_kind
from goldset.privacy.find.labels.vocabulary import NUMBER
from goldset.privacy.text.dates import DATE
from goldset.privacy.text.folding import digits
from goldset.privacy.text.patterns import (
    any_of,
    compiled,
    find_spans,
    fullmatch,
    match_at,
    match_before,
    matches,
    search,
)
from goldset.privacy.text.spans import BUSINESS, Span

_GROUP = r"(?=[A-Za-z_-]{0,20}\d)[A-Za-z\d]{1,40}(?:[_./-][A-Za-z\d]{1,40}){0,8}"
_AREA = r"(?:\(\d{1,5}\) ?)?"
_NEXT_GROUP = rf" {_AREA}(?=[A-Z]{{0,4}}\d\w|\d(?! ?\p{{Ll}})){_GROUP}"
_CODE = rf"{DATE}|(?<![^\W_]|[$€£]|\d[.,:])(?:\+ ?)?{_AREA}{_GROUP}(?:{_NEXT_GROUP}){{0,7}}(?![^\W_]|[,:]\d{{1,3}}\b)"
_UNITS = any_of("usd eur gbp dollars? euros? points? miles days? hours? times items units users tokens ms kg gb mb")
_MEASURE = rf"(?i) ?(?:[%€]|{_UNITS}\b)"
_FILLER = any_of(f"{NUMBER} is was are reads now ist lautet es est é le el o de du da do card my on file should be")
_LAST_DIGITS = r"(?i)end(?:s|ing)|last|termin|final|endet|[*•x]{2}"
CALLING = any_of(r"""
    call\w* ring text\w* txt reach\w* dial contact\w* answering message voicemail zap
    (?:my|his|her|new|best|back|this)_number
    erreich\w* \w*ruf\w* ll[aá]m\w* appel\w* joindre lig(?:a|ue|ar) contat\w* m(?:i|on|eu)_n[uú]m[eé]ro meine_nummer
""")
_CALL = rf"(?i)\b{CALLING}\b[^.!?\d]{{0,30}}"
_LINE = r"(?i:office|desk|home|work|mobile|cell|fax)"
_OWN = r"(?i)\bmy [\w'-]+ is "
_OWN_NUMBER = (
    r"(?i)\b(?:my|his|her|their|meine?|mi|mon|meu|minha) (?:[\w'-]+ ){0,3}\w*(?:number|no\.?|id|nummer|n[uú]m[eé]ro)\b"
    r"[^.!?\d]{0,25}"
)


def labelled(text: str) -> Iterator[Span]:
    """Spans of the kind BUSINESS are codes that must stay."""
    labels = labels_in(text)
    ends, layouts = [label.end for label in labels], dict[str, str]()
    for code in codes_in(text):
        place = bisect_right(ends, code.start)
        kind = by_label(text, code, labels[max(0, place - 3) : place]) or _by_wording(text, code)
        # In "part 415-220-9981 replaces 415-220-9975" the second code takes after the first.
        layout = compiled(r"\d").sub("0", code.of(text))
        if kind or layouts.get(layout) == BUSINESS:
            layouts[layout] = kind = kind or BUSINESS
            yield _with_letters(text, code._replace(kind=kind), labels[max(0, place - 1) : place])


def codes_in(text: str) -> Iterator[Span]:
    return (span for span in find_spans(_CODE, text, "") if not match_at(_MEASURE, text, span.end))


def _with_letters(text: str, code: Span, labels: Sequence[Label]) -> Span:
    """Ids such as "JT 48 21 73 B" have groups without a digit."""
    if code.kind not in ("government_id", "account_id"):
        return code
    before = match_before(r"\b(?!ID|NO|NR|IS|I )[A-Z]{1,3} ", text, code.start)
    after = match_at(r" (?!I\b|AND|OR|IS|TO|ON|IN)[A-Z]{1,3}\b(?![ :]*\d)", text, code.end)
    is_own = before and all(label.end <= before.start() for label in labels)
    return Span(before.start() if is_own else code.start, after.end() if after else code.end, code.kind)


def by_label(text: str, code: Span, labels: Sequence[Label]) -> str | None:
    """The nearest label that fits decides."""
    value = code.of(text)
    for place, label in reversed(list(enumerate(labels))):
        gap = text[label.end : code.start] if code.start - label.end < 60 else "!"
        if search(r"\d{3}|\d[-/.]\w|[!;]|\n\s*\n|\w{5}\. |\n.*\w", gap):
            return None
        phrase = text[label.start : code.start]
        extra = [
            word for word in matches(r"\p{L}+", gap) if not fullmatch(rf"(?i){_FILLER}|(?-i:[A-Z]{{1,3}})", word[0])
        ]
        if (
            label.kind == "birth_date"
            and match_before(rf"{DATE} (?:in \w+ )?", text, label.start)
            and text[label.start] == "g"
        ):
            return None
        if label.kind == BUSINESS:
            is_near = len(extra) < 3 and not search(r"(?i)\b(?:to|at|on|with|by|me|from|using|call|text)\b", gap)
            return BUSINESS if is_near else None
        if fullmatch(r"\d{3,4}", value) and label.kind in ("card", "account_id", "government_id", "phone"):
            if search(rf"{_LAST_DIGITS}|^cv[vc]|^security", phrase):
                return label.kind
        elif _reaches(label.kind, phrase, len(extra), value, any(b.kind == BUSINESS for b in labels[:place])):
            return as_kind(value, label.kind)
    return None


def _reaches(kind: str, phrase: str, extra_words: int, value: str, after_business: bool) -> bool:
    if kind in ("name", "username") or not as_kind(value, kind):
        return False
    if kind == "account_id" and not search(rf"(?i){NUMBER}\b|#|numm", phrase):
        is_plate = search(r"(?i)plate|kennz|matr", phrase)
        return (
            extra_words == 0 and bool(is_plate or len(digits(value)) > 4) and not (after_business and phrase[-1] == "#")
        )
    if kind == "birth_date":
        return extra_words <= 6 and not search(r"(?i)day (?:cake|party|gift|present|dinner|card|trip)", phrase)
    if kind == "secret":
        return len(value) > 3 and extra_words <= (
            3 if fullmatch(r"[\d -]+", value) and not search(r"(?i)token", phrase) else 0
        )
    return extra_words <= 4 and not (after_business and phrase[-1] == "#" and phrase[-2] == " " and ":" in phrase)


def _by_wording(text: str, code: Span) -> str | None:
    value = code.of(text)
    is_born = match_at(r" (?:in \w+ )?geboren", text, code.end) or match_before(
        r"\bb\. ?|\* ?(?<!\*\* ?)(?<=\w,? \* ?)", text, code.start
    )
    if is_born and as_kind(value, "birth_date"):
        return "birth_date"
    is_line = match_before(rf"\b{_LINE}: ?|\b[MTP]: ?", text, code.start) or match_at(
        rf"[ -]\(?{_LINE}\b", text, code.end
    )
    if (is_line or match_before(_CALL, text, code.start)) and as_kind(value, "phone"):
        return "phone"
    is_own = match_before(_OWN_NUMBER, text, code.start) or (
        len(digits(value)) > 7 and match_before(_OWN, text, code.start)
    )
    return as_kind(value, "account_id") if is_own else None
