"""Take a JSON document apart into fields of plain text, JSON inside strings too, and put it together again."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from goldset.privacy.text.escapes import Edit, Unescaped
from goldset.privacy.text.own_fields import FieldPath, is_fixed, is_own_key, is_regex
from goldset.privacy.text.spans import Span

Found = list[list[Span]]
"""For each field of a document, its spans in order."""
Edits = Sequence[Sequence[Edit]]
"""For each field of a document, its edits in order."""
_Render = Callable[[Edits], Any]

_OPENING = re.compile(r'\{\s*"|\[\s*[\[{"]|^\s*\[|^"')
_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?|-?\d[\d.eE+-]*|[][{}]')
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_MOST_FALSE_OPENINGS = 200


class Field(NamedTuple):
    text: str = ""
    form: Literal["text", "key", "number"] = "text"
    path: FieldPath = ()
    """Where it is in the document, down to the string that holds it."""
    keys: tuple[str, ...] = ()
    """The keys around it, also those of JSON inside that string."""
    siblings: Collection[str] = ()
    """The keys of the nearest object."""
    row: object = None
    """The same for the items of one array."""


class Document:
    def __init__(self, value: Any) -> None:
        self.fields: list[Field] = []
        self.render = self._node(value, Field())

    def _node(self, value: Any, place: Field) -> _Render:
        if isinstance(value, dict):
            return self._object(value, place._replace(siblings=set(map(str, value)), row=None))
        if isinstance(value, list | tuple):
            row = object()
            items = [self._node(item, place._replace(path=(*place.path, i), row=row)) for i, item in enumerate(value)]
            return lambda edits: [item(edits) for item in items]
        if value is None or isinstance(value, bool) or is_fixed(place.path, value):
            return lambda _: value
        if isinstance(value, int | float):
            number = self._number(repr(value), place)
            return lambda edits: value if (new := number(edits)) == repr(value) else json.loads(new)
        return self._string(str(value), place)

    def _object(self, value: dict[Any, Any], place: Field) -> _Render:
        members = []
        for key, item in value.items():
            path = (*place.path, str(key))
            name = None if is_own_key(path) else self._plain(str(key), place._replace(path=path, form="key"))
            members.append((key, name, self._node(item, place._replace(path=path, keys=(*place.keys, str(key))))))

        def render(edits: Edits) -> dict[Any, Any]:
            result: dict[Any, Any] = {}
            for key, name, item in members:
                new = name(edits) if name else key
                result[f"{new} {len(result)}" if new in result else new] = item(edits)
            return result

        return render

    def _plain(self, raw: str, place: Field) -> _Render:
        source, index = Unescaped(raw), len(self.fields)
        self.fields.append(Field(source.text, *place[1:]))
        if is_regex(place.path) and place.form == "text":
            return lambda edits: _still_a_regex(source, edits[index])
        return lambda edits: source.edited(edits[index]) if edits[index] else raw

    def _number(self, raw: str, place: Field) -> _Render:
        text = self._plain(raw.removesuffix(".0"), place._replace(form="number"))
        ending = ".0" if raw.endswith(".0") else ""

        def render(edits: Edits) -> str:
            new = text(edits) + ending
            return str(new) if new == raw or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", new) else "0"

        return render

    def _string(self, raw: str, place: Field) -> _Render:
        pieces, done = [], 0
        for start, end in () if is_regex(place.path) else _json_in(raw):
            pieces += [self._plain(raw[done:start], place)] if start > done else []
            pieces += self._tokens(raw[start:end], place)
            done = end
        if not pieces:
            return self._plain(raw, place)
        pieces += [self._plain(raw[done:], place)] if done < len(raw) else []
        return lambda edits: "".join(piece if isinstance(piece, str) else piece(edits) for piece in pieces)

    def _tokens(self, raw: str, place: Field) -> Iterator[Any]:
        """Valid JSON as literal and changeable pieces, so that its layout and its numbers' spelling stay."""
        outer: list[tuple[Field, set[str]]] = []
        done = 0
        for token in _TOKEN.finditer(raw):
            if token[0] in "{[":
                outer.append((place, set()))
                place = place._replace(row=object())
            elif token[0] in "]}":
                place = outer.pop()[0]
            elif token[2]:
                (parent, keys), key = outer[-1], _DECODER.decode(token[1])
                keys.add(key)
                name = self._plain(key, Field("", "key", parent.path, parent.keys))
                place = Field("", "text", parent.path, (*parent.keys, key), keys)
                yield from (raw[done : token.start()], _quoted(token[1], key, name))
                done = token.end(1)
            else:
                text = _DECODER.decode(token[0])
                value = _quoted(token[0], text, self._string(text, place)) if token[1] else self._number(text, place)
                yield from (raw[done : token.start()], value)
                done = token.end()
        yield raw[done:]


def _quoted(raw: str, text: str, inner: _Render) -> _Render:
    return lambda edits: raw if (new := inner(edits)) == text else json.dumps(new, ensure_ascii=raw.isascii())


def _still_a_regex(source: Unescaped, edits: Sequence[Edit]) -> str:
    new = source.edited(edits, as_regex=True)
    try:
        re.compile(new)
    except re.error:
        return re.escape(source.edited(edits)) if edits else new
    return new


def _json_in(text: str) -> Iterator[tuple[int, int]]:
    """Where valid JSON is. What only looks like it, such as a result that was cut short, is read as prose."""
    position, failures = 0, 0
    while failures < _MOST_FALSE_OPENINGS and (opening := _OPENING.search(text, position)):
        start = opening.end() - len(opening[0].lstrip())
        try:
            position = _DECODER.raw_decode(text, start)[1]
        except (json.JSONDecodeError, RecursionError):
            position, failures = start + 1, failures + 1
        else:
            if text[start] != '"' or position == len(text):
                yield start, position
