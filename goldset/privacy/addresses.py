"""Street lines and postcodes. Towns, regions and countries stay, since cases depend on them."""

from collections.abc import Iterator

from goldset.privacy.dates import MONTH_NUMBERS
from goldset.privacy.labels import BUSINESS, labels_in
from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import WORD, Span, any_of, fold, follows, found, matches, starts

STREETS = """street st road rd avenue ave lane ln drive court ct place pl way close crescent terrace boulevard blvd
    square highway hwy parkway circle row gardens"""
RARE_STREETS = """dr pkwy cir ter cres sq trail trl loop pike alley mews grove walk hill heights plaza quay wharf parade
    rise path pass ridge run crossing cove bend green park view vale esplanade broadway turnpike expressway freeway
    point landing commons gate meadows? marg nagar str"""
LEADING = """rue avenue av avda boulevard bd chemin impasse quai allée allee route place cours calle c/ avenida paseo plaza
    carrer carrera camino ronda rua r travessa alameda praça praca largo estrada rodovia via viale piazza corso vicolo
    ul ulica al jalan jl strada rúa"""
ENDINGS = """straße strasse str weg platz allee gasse damm ring ufer steig chaussee straat laan gracht plein kade dreef
    gatan vägen gata veien vegen vej gade stræde katu tie kuja utca braut vegur stræti straeti graben baan"""
UNITS = """apt apartment suite ste unit flat floor fl building bldg block piso apto andar bloco sala appt appartement
    bâtiment bât étage wohnung whg depto"""
PARTICLES = "de dei del della di da das do dos du des la las le les el los van von der den am an im of the and y e"
_STATES = any_of(
    "AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK "
    "OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR AA AE AP"
)

_HOUSE = r"\d{1,5}(?:[A-Za-z]|[-/]\d{1,4}[A-Za-z]?| bis| ter)?(?![\w%]|[.,:]\d)"
_NUMBERED = rf"(?<![\w#$€£.:/-]|\d,){_HOUSE},? "
_ORDINAL = r"\d{1,3}(?:st|nd|rd|th)"
_PROPER = rf"(?:\p{{Lu}}[\p{{L}}'’-]*+(?:(?<=\b\w{{1,3}})\.)?|{_ORDINAL})"
_ANY = rf"(?:\p{{L}}[\p{{L}}'’-]*+\.?|{_ORDINAL})"
_LINKS = rf"(?:{any_of(PARTICLES)} |[dl]['’]){{0,2}}"
_NAME = rf"{_LINKS}{_PROPER}(?: {_LINKS}{_PROPER}){{0,3}}"
_COMPASS = r"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b)?"
_STREET, _LEADING = rf"(?i:{any_of(STREETS)})\b", rf"(?i:{any_of(LEADING)})\.?"
_WORDED_UNIT = rf"(?i:{any_of(UNITS)})\b\.? ?#?(?:\d{{1,5}}[A-Za-z]?|[A-Z]\d{{0,4}})\b"
_UNIT = rf"(?:{_WORDED_UNIT}|# ?\d{{1,4}}(?:[A-Z]|-\d\d)?\b|\d{{1,2}}\.?[ºª°] ?(?:[A-Z]\b)?)"
_HOME = r"(?i:apt|apartment|suite|flat|apto)\b\.? ?#?\d"
_GAP = r"\.?[\s,>?*-]{1,8}"
_SURE = (
    rf"{_NUMBERED}{_NAME} {_STREET}{_COMPASS}(?:(?<=Road|Highway|Hwy) \d{{1,3}}\b)?",
    rf"{_NUMBERED}(?:{_NAME} (?=\p{{Lu}})(?i:{any_of(RARE_STREETS)})|Broadway|{_NAME} str)\b{_COMPASS}",
    rf"{_NUMBERED}(?:{_LEADING} {_NAME}|(?i:rue|chemin|impasse|quai|allée|avenue) {_LINKS}(?!to |is |and )\p{{L}}[\p{{L}}-]+(?: {_NAME})?)",
    rf"\b(?=\p{{Lu}}|ul\.|rue ){_LEADING} (?:\d\d? de )?{_NAME},? (?:(?i:n[º°o.]{{1,2}}|número|#) ?)?{_HOUSE}",
    rf"\b(?i:calle|avenida|rua|travessa|paseo|carrera) (?:\p{{L}}+,? ){{0,4}}{_HOUSE}",
    rf"\b(?:\p{{Lu}}\p{{L}}+(?:er|e) )?\p{{Lu}}[\p{{L}}-]{{2,40}}(?i: ?{any_of(ENDINGS)})\.? {_HOUSE}",
    rf"\b{_NAME}(?: {_ANY})? (?:u|út|útja|tér|rkp|krt|kapu|terrasse)\.? {_HOUSE}",
    rf"\b\p{{L}}[\p{{L}}-]{{2,40}}(?i:straße|strasse|str\.|weg|gasse|allee|straat) ?{_HOUSE}",
    rf"(?:{_NUMBERED}{_NAME}(?: {_ANY})?|\b{_NAME} {_HOUSE}(?: {_NAME})?)(?: {_HOUSE})?(?={_GAP}{_HOME}|\.? (?i:st|street)\b)",
    rf"\b(?={_HOME}){_WORDED_UNIT}(?:,? (?:{_HOUSE} )?{_NAME}){{1,2}}(?: {_HOUSE}|(?<={_STREET}))",
    rf"(?<=(?i:\bcorner of) )(?:{_HOUSE} |\w{{1,3}}\. )*{_NAME}(?: [\w.]+){{0,3}}? and {_NAME}",
    r"(?i)\b(?:p\.? ?o\.? ?box|post office box|postfach|apartado(?: de correos)?|caixa postal|boîte postale) #?\d{1,6}\b",
    r"(?i)\b(?:psc|unit) \d+,? box \d{1,6}\b|\b(?:uss|usn[sv]|uscgc) \p{L}+(?=\s+fpo)",
    r"(?i)\b(?:ул|улица|пр|проспект)\.? [\p{L} ]{3,30},? (?:д\. ?)?\d+(?:, кв\. ?\d+)?",
    r"\p{Han}{1,12}(?:\d{1,3}(?:丁目|-)\d{1,3}(?:番地?|-)\d{0,4}号?|[路街道]\d{1,5}[号號])",
)
_LOWER_CASE = (
    rf"{_NUMBERED}(?P<name>(?:{_ANY} ){{1,3}}?)(?P<street>{_STREET}|(?i:dr|mews|grove)\b)"
    rf"|{_NUMBERED}(?<=(?:at|to) \w+ )[nsew] (?P<name>\p{{L}}{{3,}})"
)
_EITHER_ORDER = rf"(?P<value>(?:{_HOUSE},? )?{_NAME},? {_HOUSE}|{_HOUSE},? {_NAME})"
_ANNOUNCED = (
    r"(?i:\b(?:address(?:es)?|addr|adresse|anschrift|dirección|endereço|morada)(?: is| to| with| lautet| ist| es| est| é)?:?"
    r"|\b(?:live[sd]?|living|resides?|located|moved|moving|wohne|vivo|habite|moro) (?:at|to|in|on|en|au|na|no)"
    r"|\b(?:ship|deliver|sen[dt]|mail|return)\w*(?: \w+){0,3} to:?)"
    rf"\s{{1,6}}(?:{_EITHER_ORDER}|(?<=(?i:live[sd]?|living) (?:at|on) )(?P<value>(?:{_NAME}, )?{_NAME} {_STREET}))"
)
_UNANNOUNCED = (
    rf"(?:(?<=\b(?:at|to) )(?=\d)|(?<=(?:^|\n)[ >?]{{0,5}})(?=\d+ {_NAME} \d)|(?<=, )(?=\d+ {_NAME} \d)){_EITHER_ORDER}"
)
_LETTERED = r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d"
POSTCODE = (
    rf"(?:(?i:{_LETTERED.replace(' ', ' ?')})|\d{{4}} ?[A-Z]{{2}}|[A-Z]\d\d ?[A-Z\d]{{4}}|\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}"
    r"|\d{3}-\d{4}|\d\d-\d{3}|\d{3} \d{2,3}|\d{4,6})(?![\w%]|[.,:-]\d)"
)
_TOWN = r"\.?(?P<town>(?:[\s,>?()/-]{1,10}(?:[^\s\d,:#$()/.!?]{1,30}+|\d\d?\b|St\.)){0,8}?)[\s,>?()/-]{1,10}"
_FUNCTION_WORDS = frozenset(
    """a an the on in to of for by at from and or is are was per my your our this that one two each other same more
    all any no not minute minutes min mins hour hours day days mile miles km star gb tb am pm way hard test""".split()
)


def addresses(text: str) -> Iterator[Span]:
    for line in _street_lines(text):
        yield from with_the_rest(text, line)
    yield from found(rf"\b(?:{_LETTERED})\b", text, "postcode")
    state = rf"(?:\p{{Ll}},? |[AFD]PO ){_STATES},? (?<! ID )"
    yield from found(rf"(?<={state})\d{{5}}(?:-\d{{4}})?\b|(?<=〒 ?)\d{{3}}-\d{{4}}", text, "postcode")


def _street_lines(text: str) -> Iterator[Span]:
    known = lexicon()
    for pattern in _SURE:
        yield from (span for span in found(pattern, text, "address") if _names_a_street(span.of(text)))
    for match in matches(_LOWER_CASE, text):
        words = fold(match["name"]).split()
        is_idiom = match["street"] in ("place", "way", "drive", "row", "close", "square", "circle", "court")
        if _FUNCTION_WORDS.isdisjoint(words) and not (
            is_idiom and all(map(known.is_everyday, words)) and not known.is_name(words[0])
        ):
            yield Span(match.start(), match.end(), "address")
    for match in matches(rf"(?<=\bat ){_HOUSE} (?P<name>\p{{Ll}}{{6,}})\b", text):
        if not known.is_everyday(match["name"]):
            yield Span(match.start(), match.end(), "address")
    for span in found(_ANNOUNCED, text, "address"):
        if not any(
            fold(word) in MONTH_NUMBERS or word == "Line" or labels_in(word) for word in _words(span.of(text))[:1]
        ):
            yield span
    for span in found(_UNANNOUNCED, text, "address"):
        words = _words(span.of(text))
        if (
            any(word.istitle() and len(word) > 3 and not known.is_everyday(word) for word in words)
            and fold(words[0]) not in MONTH_NUMBERS
        ):
            yield span


def _words(line: str) -> list[str]:
    return [word[0] for word in matches(WORD, line)]


def _names_a_street(line: str) -> bool:
    """Not "Spring 2024" or "Catering 12", which only end as German streets do."""
    words = _words(line)
    return len(words) != 1 or fold(words[0]) in ("broadway", "carrera", "calle") or not lexicon().is_english(words[0])


def with_the_rest(text: str, line: Span) -> Iterator[Span]:
    """The street line with its flat or suite, and the postcode that follows it."""
    start, end = line.start, line.end
    if before := follows(rf"(?:\b{_WORDED_UNIT}[,/]?\s?){{1,2}}|(?<![\w.,:/$-])\d{{1,5}} ", text, start):
        start = before.start()
    if after := starts(rf"(?: (?!{_UNIT}){_PROPER}){{0,3}}(?:{_GAP}{_UNIT}){{1,3}}", text, end):
        end = after.end()
    yield Span(start, end, "address")
    if (code := starts(rf"{_TOWN}(?P<value>{POSTCODE})", text, end)) and _is_town(code["town"]):
        yield Span(code.start("value"), code.end("value"), "postcode")


def _is_town(gap: str) -> bool:
    words = _words(gap)
    prose = [word for word in words if word.islower() and len(word) > 3 and lexicon().is_frequent(word)]
    return (
        len(prose) < 2
        and not (words and words[-1] in ("for", "on", "by", "at", "is", "since", "until", "of", "in"))
        and not any(label.kind == BUSINESS for label in labels_in(gap))
    )
