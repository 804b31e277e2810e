"""User ids that spell out their owner's name, and so need no label."""

from collections.abc import Iterator

from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import Span, matches

_ID = r"(?<![\w.-])(?P<given>[a-z]{2,20})[_.](?P<family>[a-z]{2,20})[_.]?\d{2,8}(?![\w@-])"


def named_ids(text: str) -> Iterator[Span]:
    """`mia_li_3668` is one. `max_price_100` and `san_diego_2027` aren't."""
    known = lexicon()
    for match in matches(_ID, text):
        given, family = match["given"], match["family"]
        is_other = f"{given} {family}" in known.places or (known.is_english(given) and known.is_english(family))
        if known.is_given(given) and family in known.family and not is_other:
            yield Span(match.start(), match.end(), "username")
