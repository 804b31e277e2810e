"""Dates as people write them, and surrogates that are written the same way."""

from random import Random

from goldset.privacy.spans import any_of, fold, is_a, matches, search

MONTHS = [
    names.split()
    for names in (
        "january february march april may june july august september october november december",
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "januar februar märz april mai juni juli august september oktober november dezember",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    )
]
MONTH_NUMBERS = {fold(name): number for names in MONTHS for number, name in enumerate(names, 1)} | {"sept": 9}
_MONTH = any_of(" ".join({*MONTH_NUMBERS, *(name for names in MONTHS for name in names)}))
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?:(?:19|20)\d\d|'?\d\d(?![\d:]))"
DATE = (
    r"(?i:(?<![^\W_])(?:(?:19|20)\d\d([-/.])[01]?\d[-/.][0-3]?\d|[0-3]?\d[-/. ][0-3]?\d[-/. ](?:19|20)\d\d"
    r"|[0-3]?\d[-/.][0-3]?\d[-/.]\d\d|(?:19|20)\d\d年\d\d?月\d\d?日"
    rf"|{_DAY}[ /-]?(?:of |de )?{_MONTH}(?!\p{{L}})(?:\.?,?[ /-]?(?:de )?{_YEAR})?"
    rf"|{_MONTH}\.? (?:the )?[0-3]?\d(?:st|nd|rd|th)?(?:,? {_YEAR})?)(?!\d))"
)
LONG_AGO = rf"{DATE}(?<=(?:19\d\d|200\d)(?:[-/.]\d\d?){{0,2}})"
"""A date of this age that stands next to a name is a birth date."""
COMPACT_DATE = r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]\d[0-3]\d(?:19|20)\d\d"


def date_parts(value: str) -> list[tuple[int, int, int]]:
    """The start, end and number of each part, in the order written."""
    pattern = r"\d+|\p{L}+"
    if is_a(r"\d{8}", value):
        pattern = r"^\d{4}|\d\d" if is_a(r"(?:19|20)\d\d[01]\d[0-3]\d", value) else r"\d{4}$|\d\d"
    parts = [(m.start(), m.end(), m[0]) for m in matches(pattern, fold(value))]
    return [
        (a, b, int(p) if p.isdecimal() else MONTH_NUMBERS[p])
        for a, b, p in parts
        if p.isdecimal() or p in MONTH_NUMBERS
    ]


def day_and_month(value: str) -> list[tuple[int, int, int]]:
    return [part for part in date_parts(value) if part[2] < 100][:2]


def date_key(value: str) -> tuple[int, ...]:
    """Equal for two spellings of one date. 03/04 may be in March or in April, so the order doesn't count."""
    return tuple(sorted(number % 100 for _, _, number in date_parts(value)))


class Birthdays:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._dates: dict[tuple[int, ...], dict[int, int]] = {}

    def moved(self, value: str) -> str:
        """The year stays, since a case may turn on someone's age. Both new numbers can be a day or a month."""
        parts = day_and_month(value)
        old = sorted({number for _, _, number in parts})
        new = self._random.sample([n for n in range(1, 13) if n not in old], len(old))
        mapping = self._dates.setdefault(date_key(value), dict(zip(old, new, strict=True)))
        is_padded = not search(r"\p{L}{3}|(?<!\d)\d(?!\d)", value)
        for start, end, number in reversed(parts):
            number, text = mapping.get(number, number % 12 + 1), value[start:end]
            if fold(text) in MONTH_NUMBERS:
                name = next((names for names in MONTHS if fold(text) in map(fold, names)), MONTHS[1])[number - 1]
                text = name.upper() if text.isupper() else name if text.islower() else name.title()
            elif value[end : end + 2] in ("st", "nd", "rd", "th"):
                text, end = ordinal(number), end + 2
            else:
                text = f"{number:02}" if is_padded or text[0] == "0" else str(number)
            value = value[:start] + text + value[end:]
        return value


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
