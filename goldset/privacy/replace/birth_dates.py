"""Surrogates for birth dates, written as the originals are."""

from random import Random

from goldset.privacy.text.dates import MONTH_NUMBERS, MONTHS, date_key, date_parts
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import search


def day_and_month(value: str) -> list[tuple[int, int, int]]:
    return [part for part in date_parts(value) if part[2] < 100][:2]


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
