"""Values as people write them, turned into what a field takes."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from goldset.exchange.mapping.wrappers import bracketed, wrapped_texts
from goldset.exchange.rows import Cell, Json, is_blank, listed
from goldset.model.text import normalise
from goldset.traces.values import decode

Convert = Callable[[Any], Any]

_NUMPY_LIST = re.compile(r"""\[(\s*+('([^'\\]|\\.)*+'|"([^"\\]|\\.)*+"))++\s*\]""")
_NUMPY_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PLAIN_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")
_QUOTED_ITEMS = re.compile(r'"[^"]++"(\s*+[,;|]\s*+"[^"]++")++')
_PATTERN = re.compile(r"(^|[|;\n])(re|regex):\S|\\[.$?(-]|\\[ds][*+?{]|(^|[\s(|])\\[bd]|\\b($|[\s)|])|\(\?[:i<!=]")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})++(?![\d])")


class UnfitError(Exception):
    """A value doesn't fit a field. The cause never quotes it."""


def structured(value: Any) -> Any:
    """The list or object that a text spells as JSON or as Python prints it. Other values stay as they are."""
    if not isinstance(value, str) or not (spelled := value.strip()).startswith(("[", "{")):
        return value
    if _NUMPY_LIST.fullmatch(spelled):  # With no commas between them, Python would join the items.
        spelled = f"[{','.join(_NUMPY_ITEM.findall(spelled))}]"
    for attempt in spelled, spelled.translate(_PLAIN_QUOTES):
        if isinstance(decoded := decode(attempt), dict | list):
            return decoded
    return value


def text(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict | list):
        raise UnfitError("is not a single word or phrase")
    return text(value).strip()


def identifier(value: Any) -> str:
    """A spreadsheet or pandas makes 12.0 of 12."""
    return re.sub(r"^(\d+)\.0$", r"\1", label(value)) if isinstance(value, float) else label(value)


def slug(value: Any) -> str:
    """A name that was meant as an id."""
    if not re.fullmatch(r"(?=.*[-_\d])[\w.-]+", name := label(value)):
        raise UnfitError("is no id")
    return name


def answers(value: Any) -> list[str]:
    """The texts in a list of accepted answers. Any other value is one answer."""
    inner = structured(value) if isinstance(value, Cell) and value.startswith(("['", '["')) else value
    if isinstance(inner, list) and all(isinstance(item, str) for item in inner):
        return [item for item in inner if item.strip()]
    return [] if value == {} else wrapped_texts(value) or [text(value)]


def reply(value: Any) -> str:
    if not (found := answers(value)):
        raise UnfitError("is empty")
    return found[0]


def criteria(value: Any) -> str:
    """One to a line."""
    value = structured(value)
    items = list(value.values()) if isinstance(value, dict) else value
    if items == []:
        raise UnfitError("is empty")
    return "\n".join(items) if isinstance(items, list) and all(isinstance(i, str) for i in items) else text(value)


def names(value: Any) -> list[str]:
    """Ids, tools or tags, which hold no separators."""
    return _items(value, split=isinstance(value, str))


def phrases(value: Any) -> list[str]:
    """Where a file can hold a list, a text is one phrase."""
    is_cell = isinstance(value, Cell)
    if is_cell and "," in value and not re.search(r"[\n|;,\[]", _THOUSANDS.sub("", value)):
        return [str(value)]  # $1,200
    return _items(value, split=is_cell)


def patterns(value: Any) -> list[str]:
    is_list = isinstance(value, str) and value.startswith(('["', "['", "[]"))
    found = _items(value if is_list or not isinstance(value, str) else [value], split=False)
    try:
        return [re.compile(pattern).pattern for pattern in found]
    except (re.error, RecursionError, OverflowError):
        raise UnfitError("is not a regular expression in Python's syntax") from None


def chunk_ids(value: Any) -> list[str]:
    items = structured(value)
    if isinstance(items, list):
        keys = "chunk_id", "id", "doc_uri", "doc_id"
        return names([next((i[k] for k in keys if k in i), i) if isinstance(i, dict) else i for i in items])
    return names(value)


ADD_UP = (names, phrases, patterns, chunk_ids)
"""Several columns can fill a field of these kinds together."""


def has_pattern(value: Any) -> bool:
    """Whether phrases are in truth regular expressions, which no reply would hold letter for letter."""
    items = structured(value)
    return any(isinstance(item, str) and _PATTERN.search(item) for item in listed(items))


def unbulleted(joined: str) -> str:
    """One line that starts with a number, such as "3. Mai", is no numbered list."""
    lines = [line.strip() for line in joined.strip().split("\n") if line.strip()]
    is_numbered = len(lines) > 1 and all(line.startswith((f"{n}.", f"{n})")) for n, line in enumerate(lines, 1))
    bare = (_BULLET.sub("", line) if is_numbered or not line[0].isdigit() else line for line in lines)
    return "\n".join(bare)


def mapping(value: Any) -> Json:
    if not isinstance(value := structured(value), dict):
        raise UnfitError("is not a JSON object")
    return dict(value)


def sequence(value: Any) -> list[Any]:
    if not isinstance(value := structured(value), list):
        raise UnfitError("is not a JSON list")
    return value


def positive(value: Any) -> int:
    number = normalise(text(value))
    if re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", number):  # A whole number has no decimals, so these are thousands.
        number = re.sub(r"\D", "", number)
    exact = Decimal(number) if re.fullmatch(r"\d{1,18}(\.\d{1,18})?(e\+?\d\d?)?", number) else Decimal(0)
    if not exact or exact != int(exact):
        raise UnfitError("is not a whole number above 0")
    return int(exact)


def choice(expected: str, spellings: dict[Any, str]) -> Convert:
    """`spellings` has the words for each value, without spaces, in lower case."""
    by_word = {word: value for value, words in spellings.items() for word in words.split()}

    def convert(value: Any) -> Any:
        if (word := re.sub(r"[\s_.-]", "", normalise(text(value)))) not in by_word:
            raise UnfitError(f"is not {expected}")
        return by_word[word]

    return convert


truth = choice(
    "true or false",
    {True: "true yes y 1 x ✓ wahr vrai verdadero ja oui sí si", False: "false no n 0 falsch faux falso nein non"},
)
difficulty = choice("easy, medium or hard", {"easy": "easy", "medium": "medium", "hard": "hard difficult"})
tier = choice(
    "happy, edge or adversarial",
    {
        "happy": "happy happypath happycase",
        "edge": "edge edgecase edgecases cornercase",
        "adversarial": "adversarial adversarialcase redteam",
    },
)


def _items(value: Any, split: bool) -> list[str]:
    items = structured(bracketed(value) if split else value)
    if isinstance(items, str):
        items = _split(items) if split else [items]
    items = [item for item in items if not is_blank(item)] if isinstance(items, list) else [items]
    if any(isinstance(item, dict | list) for item in items):
        raise UnfitError("is not a list of texts")
    return list(map(text, items))


def _split(joined: str) -> list[str]:
    if joined.startswith("[") and (joined.endswith("]") or re.match(r"\[\s*['\"{]", joined)):
        if re.search(r"['\"{]", joined):
            raise UnfitError("looks like a list, and is not valid JSON")
        joined = joined[1:-1] if "," in joined else joined
    if _QUOTED_ITEMS.fullmatch(joined):
        return joined.split('"')[1::2]
    joined = unbulleted(joined)
    separator = next((mark for mark in "\n|;," if mark in joined), "\n")
    return [item.strip() for item in joined.split(separator)]
