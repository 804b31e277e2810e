"""Values that their shape or checksum gives away, with no label."""

import ipaddress
from collections.abc import Iterator
from importlib import import_module

import phonenumbers
from stdnum import iban, luhn

from goldset.privacy.dates import DATE
from goldset.privacy.spans import CJK, Span, digits, follows, found, is_a, matches, search, starts

UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LETTER = rf"[^\W{CJK}]"
# It starts at the @ and looks back, so that long runs of letters cost nothing.
_EMAIL = (
    rf"(?=@)(?<=(?P<local>{_LETTER}(?:{_LETTER}|[.+%-]|'(?=\p{{L}})){{0,63}}))"
    rf"@(?:(?:{_LETTER}|-){{1,63}}\.){{1,8}}[a-zA-Z]{{2,24}}"
)
_AT, _DOT = (
    r"(?: ?[\[({]at[\])}] ?| at | @ | arroba )",
    r"(?: ?[\[({]dot[\])}] ?| dot | punto | ponto | punkt | point )",
)
_SPOKEN_EMAIL = (
    rf"(?i)(?<![\w.])[\w.+-]{{1,40}}(?:(?:{_DOT}| underscore )[\w-]{{1,30}}){{0,3}}"
    rf"(?:{_AT}[\w-]{{1,40}}(?:{_DOT}[\w-]{{2,30}}){{1,3}}"
    r"|(?: ?[\[({]at[\])}] ?| @ )[\w-]{1,40}(?:\.[a-z]{2,20}){1,3}"
    r"| at (?:gmail|yahoo|hotmail|outlook|icloud|proton)(?:\.[a-z]{2,3}){1,2})"
)
_PHONE = (
    r"(?<![\d#$€£]|\d[.,/-]|[A-Z_]|\w-)(?:\(?\+ ?)?\(?\d{1,15}(?:(?:\) ?-?|[ .-]?\(|[ ./-])\d{1,10}){0,6}"
    r"(?P<extension> ?(?:x|ext\.? ?)\d{1,6})?(?![\w%]|[.,:-]\d|-(?!(?i:office|fax|home|work|mobile))\w)"
)
_CARD = r"(?<![\w.-])(?:\d{12,19}|\d{4}([ .-])\d{4,6}\1\d{4,5}(?:\1\d{1,4})?(?:\1\d{3}(?![\d/]))?)(?!\w|[.-]\d)"
_BRAND = r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|6\d|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:6\d|35)\d{15,17}"
_NATIONAL = {
    r"\d{3}\.\d{3}\.\d{3}-\d\d": "br.cpf",
    r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d": "fr.nir",
    r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d": "mx.curp",
    r"\d{17}[\dX]": "cn.ric",
    r"[2-9]\d{3} \d{4} \d{4}": "in_.aadhaar",
    r"\d{6}(?:\d\d)?[-+]\d{4}": "se.personnummer",
    r"756\.\d{4}\.\d{4}\.\d\d": "ch.ssn",
    r"\d\d?\.\d{3}\.\d{3}-[\dK]": "cl.rut",
    r"\d{3}[ -]\d{3}[ -]\d{3}": "ca.sin",
}
_PUBLIC_SERVERS = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9"}
DOCUMENTATION = [
    ipaddress.ip_network(block) for block in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
]


def emails(text: str) -> Iterator[Span]:
    for match in matches(_EMAIL, text) if "@" in text else ():
        start = match.start("local")
        is_file = search(r"\.(?:png|jpe?g|svg|webp|gif)$", match[0])
        if not is_file and match["local"] != "git" and not follows(r"://[^\s/@:]*:[^\s/@]*", text, start):
            yield Span(start, match.end(), "email")
    if search(r"(?i)[\[({ ](?:at|@|arroba)[\])} ]", text):
        yield from found(_SPOKEN_EMAIL, text, "email")


def is_card(number: str) -> bool:
    return bool(is_a(_BRAND, number)) and luhn.is_valid(number)


def cards(text: str) -> Iterator[Span]:
    for span in found(_CARD, text, "card"):
        value = span.of(text)
        if is_card(digits(value)) or is_a(r"[3-6]\d{3}([ -]\d{4}){3}", value):
            yield span
        elif len(value) == 23 and is_card(digits(value[:19])):
            yield span._replace(end=span.start + 19)


def ibans(text: str) -> Iterator[Span]:
    for match in matches(r"(?i)(?<![a-z\d])[a-z]{2}\d\d(?=((?:[ -]?[a-z\d]){11,30}))", text):
        ends = [end for end in range(match.end(1), match.end() + 10, -1) if not text[end : end + 1].isalnum()]
        for end in ends:
            value = text[match.start() : end]
            if value[-1].isalnum() and iban.is_valid(value, check_country=False):
                yield Span(match.start(), end, "iban")
                break
        else:
            if mistyped := starts(r"[A-Z]{2}\d\d(?: [A-Z\d]{4})(?: \d{4}){2,6}(?: \d{1,3})?\b", text, match.start()):
                yield Span(match.start(), mistyped.end(), "iban")


def national_ids(text: str) -> Iterator[Span]:
    yield from found(r"(?<![\w-])\d{3}([ -])\d\d\1\d{4}(?!\w|-\w)", text, "government_id")
    for pattern, module in _NATIONAL.items():
        for span in found(rf"(?<![\w.-]){pattern}(?!\w|[ .-]\d)", text, "government_id"):
            if import_module(f"stdnum.{module}").is_valid(span.of(text)):
                yield span


def phones(text: str) -> Iterator[Span]:
    """Numbers that are written as phones are. A bare run of digits needs a label."""
    for match in matches(_PHONE, text):
        value = match[0].removesuffix(match["extension"] or "")
        skipped = value[0] == "(" and ")" not in value
        if 7 <= len(digits(value)) <= 15 and _is_phone(value[skipped:]):
            yield Span(match.start() + skipped, match.end(), "phone")
        elif inner := search(r"(?<![\d-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\d-])", value):
            yield Span(match.start() + inner.start(), match.start() + inner.end(), "phone")


def _is_phone(value: str) -> bool:
    if "+" in value:
        return len(digits(value)) >= 8 and not is_a(r"\+\d+\.\d+", value)
    if search(DATE, value) and not is_a(r"0\d([ .-]\d\d){4}", value):
        return False
    if is_a(r"\(?(?:(?:00)?1[ .-]?)?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(\d{2,5}\) ?\d[\d -]{5,}", value):
        return True
    if value.isdigit():
        return bool(is_a(r"07\d{9}", value))
    if 8 <= len(digits(value)) <= 11 and is_a(
        r"(?!.*000|(?:19|20)\d\d )\d{2,4}( \d{2,4}){2,4}|\d\d(-\d\d){3,4}", value
    ):
        return True
    regions = ("GB", "DE", "FR", "AU", "JP", "NL", "IT") if value[0] in "0(" else ("ES", "PT", "BR", "IN", "CN")
    grouped = value[0] in "0(" or is_a(r"\d{2,5}( \d{2,5}){1,3}|\d\d \d{4,5}-\d{4}", value)
    return bool(grouped) and len(digits(value)) >= 9 and any(_is_valid(value, region) for region in regions)


def _is_valid(value: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(value, region))
    except phonenumbers.NumberParseException:
        return False


def ip_addresses(text: str) -> Iterator[Span]:
    """Those of the open internet. A private or loopback address points at no one."""
    pattern = (
        r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|(?i:(?<![\w])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:]))"
    )
    for span in found(pattern, text, "ip"):
        try:
            address = ipaddress.ip_address(value := span.of(text))
        except ValueError:
            continue
        is_open = address.is_global and not address.is_reserved and not address.is_multicast
        if (is_open and value not in _PUBLIC_SERVERS) or any(address in block for block in DOCUMENTATION):
            yield span


def handles(text: str) -> Iterator[Span]:
    sites = r"(?:linkedin\.com/in|(?:twitter|x|instagram|facebook)\.com|t\.me|reddit\.com/u(?:ser)?)"
    home = r"(?:/home/|[/\\]Users[/\\]+)(?!(?:user|runner|ubuntu|admin|app|node|Shared|Public|me|you)\b)"
    yield from found(rf"(?:\b{sites}/|{home})(?P<value>\w[\w.-]{{1,40}}\w)", text, "username")
    not_people = r"(?:here|channel|everyone|all|team|support|media|import|param|returns?|property|type|id|context)\b"
    yield from found(rf"(?<![^\s(\"'])@(?!{not_people})(?P<value>\p{{L}}[\w.-]{{1,30}}\w)(?![\w(/@])", text, "username")
    yield from found(r"\b(?:credit_card|gift_card|paypal)_(?=[A-Za-z]*\d)[A-Za-z\d]{6,30}\b", text, "account_id")
