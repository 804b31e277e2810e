"""Street lines and postcodes. Towns, regions and countries stay, since cases depend on them."""

from collections.abc import Iterator

from goldset.privacy.dates import MONTH_NUMBERS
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
    gatan vägen gata veien vegen vej gade stræde katu tie kuja utca braut vegur stræti"""
UNITS = """apt apartment suite ste unit flat floor fl building bldg block piso apto andar bloco sala appt appartement
    bâtiment bât étage wohnung whg depto"""
PARTICLES = "de del della di da das do dos du des la las le les el los van von der den am an im of the and y e"
_STATES = any_of(
    "AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK "
    "OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR AA AE AP"
)

_HOUSE = r"\d{1,5}(?:[A-Za-z]|[-/]\d{1,4}[A-Za-z]?| bis| ter)?(?![\w%]|[.,:]\d)"
_FREE = r"(?<![\w#$€£.:/-]|\d,)"
_PROPER = r"(?:\p{Lu}[\p{L}'’-]*\.?|\d{1,3}(?:st|nd|rd|th))"
_ANY = r"(?:[\p{L}][\p{L}'’-]*\.?|\d{1,3}(?:st|nd|rd|th))"
_LINK = rf"(?:{any_of(PARTICLES)} |[dl]['’])"
_COMPASS = r"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b)?"
UNIT = rf"(?:(?i:{any_of(UNITS)})\b\.? ?#?(?:\d{{1,5}}[A-Za-z]?|[A-Z]\d{{0,4}})\b|#\d{{1,4}}[A-Z]?\b|\d{{1,2}}\.?[ºª°] ?(?:[A-Z]\b)?)"
_SURE = (
    rf"{_FREE}{_HOUSE},? (?:{_PROPER} {_LINK}?){{1,4}}(?i:{any_of(STREETS)})\b{_COMPASS}",
    rf"{_FREE}{_HOUSE},? (?:{_PROPER} ){{0,3}}(?=\p{{Lu}})(?<=\p{{L}}\.? |\d (?=Broadway))(?i:{any_of(RARE_STREETS)})\b{_COMPASS}",
    rf"{_FREE}{_HOUSE},? (?i:{any_of(LEADING)})\.? {_LINK}{{0,2}}{_PROPER}(?<!\.)(?: {_LINK}{{0,2}}{_PROPER}(?<!\.)){{0,3}}",
    rf"{_FREE}{_HOUSE},? (?i:rue|chemin|impasse|quai|allée|avenue|boulevard) {_LINK}{{1,2}}\p{{L}}[\p{{L}}-]+",
    rf"\b(?i:{any_of(LEADING)})\.? (?:{_LINK}{{0,2}}(?:\d\d? de )?{_PROPER},? ){{1,5}}(?:(?i:n[º°o.]{{1,2}}|número|#) ?)?{_HOUSE}",
    rf"\b(?i:calle|avenida|rua|travessa|paseo) (?:\p{{L}}+,? ){{1,4}}{_HOUSE}",
    rf"\b(?:\p{{Lu}}\p{{L}}+er )?\p{{Lu}}[\p{{L}}-]{{2,40}}(?i: ?{any_of(ENDINGS)}| u| út| tér)\.? {_HOUSE}",
    rf"\b\p{{L}}[\p{{L}}-]{{2,40}}(?i:straße|strasse|str\.|weg|gasse|allee|straat) ?{_HOUSE}",
    r"(?i)\b(?:p\.? ?o\.? ?box|post office box|postfach|apartado(?: de correos)?|caixa postal|boîte postale|psc \d+,? box|unit \d+,? box) #?\d{1,6}\b",
    r"(?i)\b(?:ул|улица|пр|проспект)\.? [\p{L} ]{3,30},? (?:д\. ?)?\d+(?:, кв\. ?\d+)?",
    r"\p{Han}{1,12}(?:\d{1,3}(?:丁目|-)\d{1,3}(?:番地?|-)\d{0,4}号?|[路街道]\d{1,5}[号號])",
)
_LOWER_CASE = rf"{_FREE}{_HOUSE},? (?P<name>(?:{_ANY} ){{1,3}}?)(?i:{any_of(STREETS + ' dr mews grove')})\b"
_ANNOUNCED = (
    r"(?i:\b(?:address|addr|adresse|anschrift|dirección|endereço|morada)(?: is| to| lautet| ist| es| est| é)?:?|"
    r"\b(?:lives?|living|resides?|located|moved|moving|wohne|vivo|habite|moro) (?:at|to|in|on|en|au|na|no)|"
    r"\b(?:ship|deliver|send|mail)\w*(?: \w+){0,3} to:?)\s{1,6}"
    rf"(?P<value>(?:{_HOUSE},? )?(?:{_LINK}{{0,2}}{_PROPER},? ){{1,4}}{_HOUSE}|{_HOUSE},?(?: {_LINK}{{0,2}}{_PROPER}(?<!\.)){{1,4}})"
)
_LETTERED = r"[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d"
POSTCODE = (
    rf"(?:(?i:{_LETTERED.replace(' ', ' ?')})|\d{{4}} ?[A-Z]{{2}}|[A-Z]\d\d ?[A-Z\d]{{4}}|\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}"
    r"|\d{3}-\d{4}|\d\d-\d{3}|\d{3} \d{2,3}|\d{4,6})(?![\w%]|[.,:-]\d)"
)
_TOWN = rf"[.,]?[\s,>-]{{1,8}}(?:(?:in |{_PROPER}|{_LINK}|(?<=, )\p{{L}}+(?: \p{{L}}+)?,?(?= \w*\d))[\s,>()/-]{{0,8}}){{0,7}}?"
_FUNCTION_WORDS = set(
    """a an the on in to of for by at from and or is are was per my your our this that one two each other same more
    all any no not minute minutes min mins hour hours day days mile miles km star gb tb am pm way hard test""".split()
)


def addresses(text: str) -> Iterator[Span]:
    for line in _street_lines(text):
        yield from with_the_rest(text, line)
    yield from found(rf"\b(?:{_LETTERED})\b", text, "postcode")
    yield from found(
        rf"(?:\p{{Ll}},? |[AFD]PO ){_STATES},? (?<! ID )(?P<value>\d{{5}}(?:-\d{{4}})?)\b", text, "postcode"
    )
    yield from found(r"〒 ?(?P<value>\d{3}-\d{4})", text, "postcode")


def _street_lines(text: str) -> Iterator[Span]:
    for pattern in _SURE:
        yield from (span for span in found(pattern, text, "address") if _names_a_street(span.of(text)))
    for match in matches(_LOWER_CASE, text):
        if _FUNCTION_WORDS.isdisjoint(fold(match["name"]).split()):
            yield Span(match.start(), match.end(), "address")
    for span in found(_ANNOUNCED, text, "address"):
        if not any(fold(word[0]) in MONTH_NUMBERS for word in matches(WORD, span.of(text))):
            yield span


def _names_a_street(line: str) -> bool:
    """Not "Spring 2024" or "Catering 12", which only end as German streets do."""
    words = [word[0] for word in matches(WORD, line)]
    return len(words) != 1 or fold(words[0]) == "broadway" or not lexicon().is_english(words[0])


def with_the_rest(text: str, line: Span) -> Iterator[Span]:
    """The street line with its flat or suite, and the postcode that follows it."""
    start, end = line.start, line.end
    if before := follows(rf"(?:\b{UNIT},?\s){{1,2}}|\b\d{{1,5}} ", text, start):
        start = before.start()
    if after := starts(rf"(?:\.?[,\s>-]{{1,6}}{UNIT}){{1,3}}", text, end):
        end = after.end()
    yield Span(start, end, "address")
    if code := starts(rf"{_TOWN}(?<![\w-])(?P<value>{POSTCODE})", text, end):
        yield Span(code.start("value"), code.end("value"), "postcode")
