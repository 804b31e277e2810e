"""The words that a name, or an id made of one, consists of."""

from collections.abc import Iterable

from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import WORD, find_spans, matches, search
from goldset.privacy.text.spans import Span
from goldset.privacy.words.lexicon import lexicon

TITLES = frozenset(
    "mr mrs ms miss mx dr prof sir herr herrn frau sr sra srta senor senora mme mlle monsieur madame".split()
)
LINKS = frozenset("de del della di da das do dos du des la le el al van von der den ten ter bin binti ibn".split())

_AFFIXES = TITLES | {"jr", "ii", "iii", "iv", "md", "phd", "dds", "dvm"}


def own_words(name: str) -> list[Span]:
    """A name without its titles and particles. At the end, Le or Das is a surname."""
    words = list(find_spans(WORD, name, "name"))
    own = [word for word in words if fold(word.of(name)) not in _AFFIXES]
    return [word for word in own if fold(word.of(name)) not in LINKS or word is own[-1]]


def name_words(surrogates: Iterable[str]) -> dict[str, str]:
    """The words of those surrogates that are names, by their folded form."""
    names = (value for value in surrogates if not search(r"[\d@]", value))
    return {fold(word[0]): word[0] for name in names for word in matches(WORD, name)}


def name_parts(run: str, names: set[str] | dict[str, str]) -> list[tuple[int, int]]:
    """Where names are in a run of letters that is a name, two names, or a name and an initial."""
    folded = fold(run)
    if folded in names:
        return [(0, len(run))]
    for cut in range(1, len(run)):
        left, right = folded[:cut] in names, folded[cut:] in names
        if left and right:
            return [(0, cut), (cut, len(run))]
        is_hump = run[cut].isupper() and run[cut - 1].islower()
        if (left or right) and not lexicon().is_everyday(run):
            if right and len(run) - cut > 3 and (cut == 1 or is_hump):
                return [(cut, len(run))]
            if left and cut > 3 and (cut == len(run) - 1 or is_hump):
                return [(0, cut)]
    return []
