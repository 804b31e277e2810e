"""Handles, home folders, and ids that spell out their owner's name."""

from collections.abc import Iterator

from goldset.privacy.text.patterns import find_spans, matches
from goldset.privacy.text.spans import Span
from goldset.privacy.words.lexicon import lexicon

_ID = r"(?<![\w.-])(?P<given>[a-z]{2,20})[_.](?P<family>[a-z]{2,20})[_.]?\d{2,8}(?![\w@-])"


def named_ids(text: str) -> Iterator[Span]:
    """`mia_li_3668` is one. `max_price_100` and `san_diego_2027` aren't."""
    known = lexicon()
    for match in matches(_ID, text):
        given, family = match["given"], match["family"]
        is_other = f"{given} {family}" in known.places or (known.is_english(given) and known.is_english(family))
        if known.is_given(given) and family in known.family and not is_other:
            yield Span(match.start(), match.end(), "username")


def handles(text: str) -> Iterator[Span]:
    sites = r"(?:linkedin\.com/in|(?:twitter|x|instagram|facebook)\.com|t\.me|reddit\.com/u(?:ser)?)"
    home = r"(?:/home/|[/\\]Users[/\\]+)(?!(?:user|runner|ubuntu|admin|app|node|Shared|Public|me|you)\b)"
    yield from find_spans(rf"(?:\b{sites}/|{home})(?P<value>\w[\w.-]{{1,40}}\w)", text, "username")
    not_people = r"(?:here|channel|everyone|all|team|support|media|import|param|returns?|property|type|id|context)\b"
    yield from find_spans(
        rf"(?<![^\s(\"'])@(?!{not_people})(?P<value>\p{{L}}[\w.-]{{1,30}}\w)(?![\w(/@])", text, "username"
    )
    yield from find_spans(r"\b(?:credit_card|gift_card|paypal)_(?=[A-Za-z]*\d)[A-Za-z\d]{6,30}\b", text, "account_id")
