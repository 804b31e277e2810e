"""Values that a label gives away: a key, a column's heading, the words before them, or the question they answer."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from goldset.privacy.addresses import POSTCODE, with_the_rest
from goldset.privacy.dates import COMPACT_DATE, DATE
from goldset.privacy.labels import BUSINESS, kind_of_label, labels_in
from goldset.privacy.lexicon import lexicon
from goldset.privacy.secrets import is_placeholder
from goldset.privacy.shapes import UUID
from goldset.privacy.spans import WORD, Span, digits, fold, follows, found, is_a, matches, search, starts

Label = tuple[int, int, str]

_GROUP = r"(?=[A-Za-z_-]{0,20}\d)[A-Za-z\d]{1,40}(?:[_./-][A-Za-z\d]{1,40}){0,8}"
_CODE = (
    rf"{DATE}|(?<![^\W_]|[$€£]|\d[.,:])(?:\+ ?|[A-Z]{{1,3}} (?<!\b(?:ID|NO|NR|SSN|SIN|DL|NI|NHS|MRN|DNI|NIE|NIF|CPF|RG|ZIP|PIN|CVV|CVC|DOB|PLZ|CEP|CP|TIN|EIN|IS|I|A|TFN|VIN|BSB|PAN|UTR|OTP|ABA) ))?"
    rf"(?:\(\d{{1,5}}\) ?)?{_GROUP}(?: (?:\(\d{{1,5}}\) ?)?(?=[A-Z]{{0,4}}\d\w|\d(?! ?\p{{Ll}})){_GROUP}){{0,7}}(?: [A-Z]{{1,3}}\b(?! ?\p{{Ll}}{{99}})(?<! I))?(?![^\W_]|[,:]\d)"
)
_MEASURE = (
    r"(?i) ?(?:%|€|(?:usd|eur|gbp|dollars?|euros?|points?|miles|days?|hours?|times|items|users|tokens|ms|kg|gb|mb)\b)"
)
_CALL = r"(?i)\b(?:call|ring|text|reach|dial|contact|number|numéro|número|nummer|erreich|ruf|llam|appel|joindre|lig)\w*\b[^.!?\d]{0,30}"
_OWN_NUMBER = r"(?i)\b(?:my|his|her|their|meine?|mi|mon|meu|minha) (?:[\w'-]+ ){0,3}\w*(?:number|no\.?|id|nummer|n[uú]m[eé]ro)\b[^.!?\d]{0,25}"
_FORM_LABEL = r"(?<![\w-])(?P<label>\p{L}[\w.-]{0,40}(?: \p{L}[\w.-]{0,20}){0,3})(?:[\"'*]{0,3} ?(?:=>|[:=])[* \t]{0,20}|(?<=<\w+)>)(?=\S)"
_FORM_VALUE = r"\"(?P<value>[^\"\n]{1,4000})\"|'(?P<value>[^'\n]{1,4000})'|(?P<value>[^\n,;|<&\"(){}]{1,200})"
_LINKING = r"(?i)(?: (?:for|on|of|to) (?:[\w.@-]+ ){0,3}?[\w.@-]+?)??(?: (?:is|was|to|as|ist|lautet|es|est|é|now|still|should be))*['’]?s?[:= ] ?[\"'`“]?"
_NO_NAME = (
    r"(?i)user|assistant|system|tool|agent|bot|customer|guest|unknown|anonymous|admin|me|self|none|null|n/a|string"
)


def whole_value(text: str, kind: str | None) -> Iterator[Span]:
    """A field's text, if it can be what its key announces."""
    value = text.strip()
    start = len(text) - len(text.lstrip())
    if kind == "birth_date" and (date := search(DATE, text)):
        yield Span(date.start(), date.end(), kind)
    elif kind == "address" and value:
        yield from _address(text, start)
    elif kind and (actual := as_kind(value, kind)):
        yield Span(start, start + len(value), actual)


def _address(text: str, start: int) -> Iterator[Span]:
    line = starts(r"(?:\d+\w?, )?[^,\n]{1,80}(?:, \d{1,4}\w?\b)?", text, start)
    if line and search(r"^(?=.*\d)(?!0x)[^@:]*\p{L}[^@:]*$", line[0]) and search(r"\s|[^\x00-\x7f]", line[0]):
        yield from with_the_rest(text, Span(start, line.start() + len(line[0].rstrip(" .")), "address"))


def as_kind(value: str, kind: str) -> str | None:
    """The kind that a labelled value has, or None if the label must be about something else."""
    count, is_date = len(digits(value)), bool(is_a(DATE, value))
    is_code = is_a(r"[+#(]?[\w./#()|:-]{1,64}(?: [A-Z\d(][A-Z\d./()-]{0,20}){0,8}", value) and not is_date
    is_code = is_code and not is_a(r"\d+[.,]\d\d?|\d+(?:st|nd|rd|th|[kKmMxs])|(?:19|20)\d\d", value)
    match kind:
        case "role":
            if not count and is_a(r"(?:\p{L}[\p{L}\p{M}'’.-]*,? ?){1,5}", value) and _has_a_name(value):
                return "name"
            return as_kind(value, "account_id") or (as_kind(value, "username") if search(r"\d", value) else None)
        case "name":
            fits = is_a(r"(?:\p{L}[\p{L}\p{M}'’.-]*+,? ?){1,6}", value) and not is_a(_NO_NAME, value)
            return kind if fits else as_kind(value, "account_id")
        case "phone":
            fits = 7 <= count <= 20 and not is_date and is_a(r"[\d ()+./-]+(?:(?:x|ext\.?) ?\d+)?", value)
        case "birth_date":
            fits = is_date or is_a(COMPACT_DATE, value)
        case "card":
            if not is_a(r"[\d -]+", value) or is_date:
                return as_kind(value, "account_id")
            fits = count in (3, 4) or 12 <= count <= 19
            return kind if fits else as_kind(value, "account_id")
        case "iban" | "government_id":
            fits = is_code and count >= 4 and len(value) >= 6
        case "account_id":
            fits = is_code and count >= 2 and len(value) >= 4
        case "postcode":
            fits = is_a(POSTCODE, value)
        case "username":
            fits = is_a(r"@?\w[\w.#-]{1,63}", value) and not is_a(_NO_NAME + "|root|postgres|required|failed", value)
        case "secret":
            fits = len(value) >= 3 and not is_placeholder(value) and not starts(r"Bearer |Basic ", value, 0)
        case _:
            fits = False
    return kind if fits else None


def _has_a_name(value: str) -> bool:
    words = [word[0] for word in matches(WORD, value)]
    known = lexicon()
    if is_a(_NO_NAME, value) or search(r"(?i)\b(?:inc|llc|ltd|gmbh|corp|co|team|support|bot|bank|group|desk)\b", value):
        return False
    return any(not known.is_everyday(word) for word in words) or (len(words) > 1 and all(map(known.is_name, words)))


def labelled(text: str) -> Iterator[Span]:
    """What labels in prose announce. Spans of the kind BUSINESS are codes that must stay."""
    labels = labels_in(text)
    yield from _codes(text, labels)
    yield from _words_after(text, labels)
    yield from _forms(text)


def codes_in(text: str) -> Iterator[Span]:
    return (span for span in found(_CODE, text, "") if not starts(_MEASURE, text, span.end))


def _codes(text: str, labels: Sequence[Label]) -> Iterator[Span]:
    ends = [end for _, end, _ in labels]
    for code in codes_in(text):
        place = bisect_right(ends, code.start)
        nearby = [label for label in labels[max(0, place - 3) : place] if _reaches(text, label, code)]
        if kind := _kind_of_code(text, code, nearby):
            yield code._replace(kind=kind)


def _reaches(text: str, label: Label, code: Span) -> bool:
    gap = text[label[1] : code.start] if code.start - label[1] < 60 else "\n\n"
    if search(r"\d{3}|[!;]|\n\s*\n|\w{5}\. |\n.*\w", gap):
        return False
    most = 7 if label[2] == "birth_date" else 2 if label[2] == BUSINESS else 5
    return len(gap.split()) <= most + bool(search(r"(?i)number|\bid\b|[:#]\s*$", gap))


def _kind_of_code(text: str, code: Span, nearby: Sequence[Label]) -> str | None:
    value = code.of(text)
    for start, end, kind in reversed(nearby):
        gap = text[end : code.start]
        if kind == BUSINESS:
            return None if search(r"(?i)\b(?:to|at|on|with|by|me|from|using)\b", gap) else BUSINESS
        if is_a(r"\d{3,4}", value) and kind in ("card", "account_id", "government_id", "phone"):
            last_digits = search(r"(?i)end(?:s|ing)|last|termin|final|endet|[*•x]{2}", text[start : code.start])
            if last_digits or is_a(r"(?i)(?:cv[vc]|security).*", text[start:end]):
                return kind
            if kind == "card" or len(gap) > 12:
                continue
        if kind == "secret" and (len(gap.split()) > 2 or len(value) < 4):
            continue
        if kind not in ("name", "username") and (actual := as_kind(value, kind)):
            return actual
    if (
        follows(_CALL, text, code.start)
        and as_kind(value, "phone")
        and not follows(_OWN_NUMBER + r"(?<!(?i:my number).*)", text, code.start)
    ):
        return "phone"
    if follows(_OWN_NUMBER, text, code.start) and not is_a(UUID, value) and len(value) > 4:
        return as_kind(value, "account_id")
    return None


def _words_after(text: str, labels: Sequence[Label]) -> Iterator[Span]:
    """Passwords and user names, which need have no digit. An everyday word is the sentence going on."""
    for _, end, kind in labels:
        if kind in ("secret", "username") and (
            match := starts(
                _LINKING
                + r"(?P<value>[^\s\"'`”]{3,})(?<![.,;:?)])(?=[.,;:?)]*(?:[\s\"'`”]|$))(?<!(?<= )(?:is|was|ist|est|for|now|still|should|lautet))",
                text,
                end,
            )
        ):
            value = match["value"].split("&")[0] if text[end] == "=" else match["value"]
            words = [word[0] for word in matches(WORD, value)]
            is_prose = (
                is_a(r"\(?[\p{L}'’/-]+[!*]*", value) and len(words) < 3 and all(map(lexicon().is_everyday, words))
            )
            is_quoted = text[match.start("value") - 1] in "\"'`“"
            if (is_quoted or not is_prose) and as_kind(value, kind) and not search(rf"://|^{DATE}|^\d{{1,3}}$", value):
                yield Span(match.start("value"), match.start("value") + len(value), kind)


def _forms(text: str) -> Iterator[Span]:
    """`label: value`, as in forms, YAML, logs, query strings, XML and Python's spelling of a dict."""
    for label in matches(_FORM_LABEL, text):
        kind = "role" if fold(label["label"]) in ("name", "nombre", "nom", "nome", "from", "to", "cc") else None
        kind = kind or kind_of_label(label["label"])
        if not kind or not (match := starts(_FORM_VALUE, text, label.end())):
            continue
        value, is_quoted = match["value"], match[0][0] in "\"'"
        if not is_quoted and kind != "address":
            value = _leading_value(value, kind)
        for start, end, actual in whole_value(value, kind):
            yield Span(match.start("value") + start, match.start("value") + end, actual)


def _leading_value(rest: str, kind: str) -> str:
    """Where an unquoted value ends."""
    if kind in ("name", "role"):
        name = starts(
            r"(?:\p{Lu}[\p{L}'’-]*+ ?){1,4}(?![\w:=@]|\.\w)|(?:\p{L}[\p{L}'’-]*+ ?){1,3}$", rest.rstrip(" ."), 0
        )
        return str(name[0]) if name else ""
    is_alone = kind in ("secret", "username") and len(rest.split()) == 1
    return rest.rstrip(" .*") if is_alone and not lexicon().is_frequent(rest.strip(" .")) else ""


def answers(question: str, answer: str) -> Iterator[Span]:
    """Bare values in the reply to a message that asked for them."""
    asked = list(dict.fromkeys(kind for _, _, kind in labels_in(question[-300:])))
    explained = {span.start for span in _codes(answer, labels_in(answer))}
    for code in (code for code in codes_in(answer) if code.start not in explained):
        value = code.of(answer)
        possible = [
            k for k in asked if k in ("birth_date", "postcode", "phone") or (BUSINESS not in asked and len(answer) < 60)
        ]
        if not follows("#", answer, code.start) and (
            kind := next(filter(None, (as_kind(value, k) for k in possible)), None)
        ):
            yield code._replace(kind=kind)
