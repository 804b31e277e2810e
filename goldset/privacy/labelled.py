"""Numbers and codes in prose that the words around them, or the question that they answer, give away."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from goldset.privacy.dates import DATE, LONG_AGO
from goldset.privacy.labels import Label, labels_in
from goldset.privacy.spans import Span, any_of, compiled, digits, follows, found, is_a, matches, search, starts
from goldset.privacy.values import as_kind
from goldset.privacy.vocabulary import BUSINESS, NUMBER

_GROUP = r"(?=[A-Za-z_-]{0,20}\d)[A-Za-z\d]{1,40}(?:[_./-][A-Za-z\d]{1,40}){0,8}"
_AREA = r"(?:\(\d{1,5}\) ?)?"
_NEXT_GROUP = rf" {_AREA}(?=[A-Z]{{0,4}}\d\w|\d(?! ?\p{{Ll}})){_GROUP}"
_CODE = rf"{DATE}|(?<![^\W_]|[$€£]|\d[.,:])(?:\+ ?)?{_AREA}{_GROUP}(?:{_NEXT_GROUP}){{0,7}}(?![^\W_]|[,:]\d{{1,3}}\b)"
_UNITS = any_of("usd eur gbp dollars? euros? points? miles days? hours? times items units users tokens ms kg gb mb")
_MEASURE = rf"(?i) ?(?:[%€]|{_UNITS}\b)"
_FILLER = any_of(f"{NUMBER} is was are reads now ist lautet es est é le el o de du da do card my on file should be")
_LAST_DIGITS = r"(?i)end(?:s|ing)|last|termin|final|endet|[*•x]{2}"
_CALLING = any_of(r"""
    call\w* ring text\w* txt reach\w* dial contact\w* answering message voicemail zap
    (?:my|his|her|new|best|back|this)_number
    erreich\w* \w*ruf\w* ll[aá]m\w* appel\w* joindre lig(?:a|ue|ar) contat\w* m(?:i|on|eu)_n[uú]m[eé]ro meine_nummer
""")
_CALL = rf"(?i)\b{_CALLING}\b[^.!?\d]{{0,30}}"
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
    for code in _codes(text):
        place = bisect_right(ends, code.start)
        kind = _by_label(text, code, labels[max(0, place - 3) : place]) or _by_wording(text, code)
        # In "part 415-220-9981 replaces 415-220-9975" the second code takes after the first.
        layout = compiled(r"\d").sub("0", code.of(text))
        if kind or layouts.get(layout) == BUSINESS:
            layouts[layout] = kind = kind or BUSINESS
            yield _with_letters(text, code._replace(kind=kind), labels[max(0, place - 1) : place])
    for question in matches(r"\?[ \t]*\n?(?:\w{1,12}:)? ?(?P<answer>[^\n?]{1,60})(?=\n|$)", text):
        asked = follows(r"[^\n.]*", text, question.start())[0]
        offset = question.start("answer")
        yield from (Span(offset + a, offset + b, kind) for a, b, kind in answers(asked, question["answer"]))


def _codes(text: str) -> Iterator[Span]:
    return (span for span in found(_CODE, text, "") if not starts(_MEASURE, text, span.end))


def _with_letters(text: str, code: Span, labels: Sequence[Label]) -> Span:
    """Ids such as "JT 48 21 73 B" have groups without a digit."""
    if code.kind not in ("government_id", "account_id"):
        return code
    before = follows(r"\b(?!ID|NO|NR|IS|I )[A-Z]{1,3} ", text, code.start)
    after = starts(r" (?!I\b|AND|OR|IS|TO|ON|IN)[A-Z]{1,3}\b(?![ :]*\d)", text, code.end)
    is_own = before and all(label.end <= before.start() for label in labels)
    return Span(before.start() if is_own else code.start, after.end() if after else code.end, code.kind)


def _by_label(text: str, code: Span, labels: Sequence[Label]) -> str | None:
    """The nearest label that fits decides."""
    value = code.of(text)
    for place, label in reversed(list(enumerate(labels))):
        gap = text[label.end : code.start] if code.start - label.end < 60 else "!"
        if search(r"\d{3}|\d[-/.]\w|[!;]|\n\s*\n|\w{5}\. |\n.*\w", gap):
            return None
        phrase = text[label.start : code.start]
        extra = [word for word in matches(r"\p{L}+", gap) if not is_a(rf"(?i){_FILLER}|(?-i:[A-Z]{{1,3}})", word[0])]
        if (
            label.kind == "birth_date"
            and follows(rf"{DATE} (?:in \w+ )?", text, label.start)
            and text[label.start] == "g"
        ):
            return None
        if label.kind == BUSINESS:
            is_near = len(extra) < 3 and not search(r"(?i)\b(?:to|at|on|with|by|me|from|using|call|text)\b", gap)
            return BUSINESS if is_near else None
        if is_a(r"\d{3,4}", value) and label.kind in ("card", "account_id", "government_id", "phone"):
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
            3 if is_a(r"[\d -]+", value) and not search(r"(?i)token", phrase) else 0
        )
    return extra_words <= 4 and not (after_business and phrase[-1] == "#" and phrase[-2] == " " and ":" in phrase)


def _by_wording(text: str, code: Span) -> str | None:
    value = code.of(text)
    is_born = starts(r" (?:in \w+ )?geboren", text, code.end) or follows(
        r"\bb\. ?|\* ?(?<!\*\* ?)(?<=\w,? \* ?)", text, code.start
    )
    if is_born and as_kind(value, "birth_date"):
        return "birth_date"
    is_line = follows(rf"\b{_LINE}: ?|\b[MTP]: ?", text, code.start) or starts(rf"[ -]\(?{_LINE}\b", text, code.end)
    if (is_line or follows(_CALL, text, code.start)) and as_kind(value, "phone"):
        return "phone"
    is_own = follows(_OWN_NUMBER, text, code.start) or (len(digits(value)) > 7 and follows(_OWN, text, code.start))
    return as_kind(value, "account_id") if is_own else None


def _states_a_birth_date(question: str) -> bool:
    """A summary of passengers asks for none, so a recent date in the reply is the day of travel or the like."""
    text = question[-300:]
    labels = (label for label in labels_in(text) if label.kind == "birth_date")
    stated = [starts(rf"[\s:*(]{{1,6}}(?:on |is )?{LONG_AGO}", text, label.end) for label in labels]
    return all(stated)


def answers(question: str, answer: str) -> Iterator[Span]:
    """Bare values in the reply to a message that asked for them."""
    asked = list(dict.fromkeys(label.kind for label in labels_in(question[-300:])))
    asked += ["phone"] if search(rf"(?i)\b{_CALLING}\b", question[-100:]) and BUSINESS not in asked else []
    is_plain = BUSINESS not in asked and len(answer) < 60
    possible = [kind for kind in asked if is_plain or kind in ("birth_date", "postcode", "phone")]
    labels = labels_in(answer)
    for code in _codes(answer) if possible else ():
        if not _by_label(answer, code, [label for label in labels if label.end <= code.start]):
            kind = next(filter(None, (as_kind(code.of(answer), kind) for kind in possible)), None)
            if kind == "birth_date" and _states_a_birth_date(question) and not is_a(LONG_AGO, code.of(answer)):
                continue
            if kind and not follows(r"#|\byear ", answer, code.start):
                yield code._replace(kind=kind)
    if "postcode" in asked and as_kind(answer.strip(" ."), "postcode"):
        yield Span(len(answer) - len(answer.lstrip(" .")), len(answer.rstrip(" .")), "postcode")
