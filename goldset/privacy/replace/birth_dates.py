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
        self._moves: dict[tuple[int, ...], dict[int, int]] = {}

    def moved(self, value: str) -> str:
        """The year stays, since a case may turn on someone's age. Both new numbers can be a day or a month."""
        parts = day_and_month(value)
        move = self._move(date_key(value), sorted({number for _, _, number in parts}))
        is_padded = len(parts) > 1 and not search(r"\p{L}{3}|(?<!\d)\d(?!\d)", value)
        for start, end, old in reversed(parts):
            number, text = move.get(old, old % 12 + 1), value[start:end]
            if fold(text) in MONTH_NUMBERS:
                text = _month_name(number, like=text)
            elif value[end : end + 2] in ("st", "nd", "rd", "th"):
                text, end = ordinal(number), end + 2
            else:
                text = f"{number:02}" if is_padded or text[0] == "0" else str(number)
            value = value[:start] + text + value[end:]
        return value

    def _move(self, date: tuple[int, ...], old: list[int]) -> dict[int, int]:
        """A part of a date, such as one without its year, moves as the whole date did."""
        if date not in self._moves:
            new = self._random.sample([n for n in range(1, 13) if n not in old], len(old))
            self._moves[date] = dict(zip(old, new, strict=True))
            for part in tuple(old), *((number,) for number in old):
                self._moves.setdefault(part, self._moves[date])
        return self._moves[date]


def _month_name(number: int, *, like: str) -> str:
    name = next((names for names in MONTHS if fold(like) in map(fold, names)), MONTHS[1])[number - 1]
    return name.upper() if like.isupper() else name if like.islower() else name.title()


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
