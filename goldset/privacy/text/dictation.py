"""Numbers and names as a transcript of speech has them: "five one two", "R-O-S-S-I"."""

from goldset.privacy.text.patterns import compiled

_DIGIT_WORDS = "zero one two three four five six seven eight nine".split()
_DIGIT = rf"(?i:\b(?:{'|'.join(_DIGIT_WORDS)}|oh)\b)"
SPOKEN_NUMBER = rf"{_DIGIT}(?:(?:,? |-){_DIGIT}){{6,18}}"
SPELLED_WORD = r"(?<![\w'’])\p{Latin}(?P<gap>[-. ]|, )(?:\p{Latin}(?P=gap)){1,30}\p{Latin}(?![\w'’])"


def spoken_digits(text: str) -> str:
    words = (word.lower() for word in compiled(_DIGIT).findall(text))
    return "".join("0" if word == "oh" else str(_DIGIT_WORDS.index(word)) for word in words)


def spoken_as(original: str, number: str) -> str:
    """The number in the original's words and pauses. It has as many digits."""
    new = iter(number)
    return str(compiled(_DIGIT).sub(lambda _: _DIGIT_WORDS[int(next(new))], original))


def spelled_word(text: str) -> str:
    return "".join(filter(str.isalpha, text))
