"""Labelled values that need have no digit: `label: value` in any notation, and credentials in a sentence."""

from collections.abc import Iterator

from goldset.privacy.dates import DATE
from goldset.privacy.labels import Label, kind_of_label, labels_in
from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import WORD, Span, any_of, compiled, fold, found, is_a, matches, search, starts
from goldset.privacy.values import as_kind, whole_value

_LABEL = (
    r"(?<![\w-])(?P<label>\p{L}[\w.-]{0,40}+(?: \p{L}[\w.-]{0,20}+){0,3})"
    r"(?:[\"'*]{0,3} ?(?:=>|[:=])[* \t]{0,20}|(?<=<\w+)>)(?=\S)"
)
_VALUE = r"\"(?P<value>[^\"\n]{1,4000})\"|'(?P<value>[^'\n]{1,4000})'|(?P<value>[^\n,;|<&\"(){}]{1,200})"
_NAME = r"(?:\p{Lu}[\p{L}'’-]*+(?:(?<=\b\w)\.)? ?){1,4}(?![\w:=@]|\.\w)|(?:\p{L}[\p{L}'’-]*+\.? ?){1,3}$"
_MAYBE_PEOPLE = ("name", "nombre", "nom", "nome", "from", "to", "cc")
_VERB = any_of("is was to as ist lautet es est é now still should be")
_CREDENTIAL = (
    rf"(?i)(?: (?:for|on|of) (?:[\w.@-]+ ){{1,4}}?(?={_VERB} ){_VERB})?(?: {_VERB}\b)*+(?:['’]s)?(?: ?[:=] ?| )"
    r"(?P<quote>[\"'`“])?(?P<value>(?(quote)[^\"'`”\n]{3,200}|[^\s\"'`”;]{3,200}(?<![.,:?)])))"
)
_SIGNING_IN = r"(?i)\b(?:log ?in|logon|sign[ -]?in|cred(?:ential)?s|password|passwd|passwort|contraseña|senha)\b"
_STRONG = (
    r"(?<!\S)(?=\S*\p{Ll})(?=\S*\d)(?=\S*(?:\p{Lu}|[!#$%&*]))(?P<value>[^\s/=:()\"'`]{8,40}(?<![.,;?]))[.,;?]?(?!\S)"
)
_LOGINS = (
    r"\b(?:password|publickey|[Ll]ogin|failure) for (?:invalid user |user )?(?P<value>[a-z][\w.-]{2,31}) from\b",
    r"\b(?:ssh|scp|sftp) (?:-\w+ (?:\S+ )?)*(?P<value>[a-z][\w.-]{2,31})@",
    r"(?i:\b(?:user|logged in as|signed in as))[ =]['\"]?(?P<value>[a-z]{2,}(?:\.[a-z]+)?\d{0,4})\b(?![_@(-])",
)


def forms(text: str) -> Iterator[Span]:
    """As in forms, YAML, logs, query strings, XML and Python's spelling of a dict."""
    for label in matches(_LABEL, text) if search("[:=>]", text) else ():
        kind = "role" if fold(label["label"]) in _MAYBE_PEOPLE else kind_of_label(label["label"])
        if not kind or not (match := starts(_VALUE, text, label.end())):
            continue
        is_bare = match[0][0] not in "\"'" and kind != "address"
        value = _leading_value(match["value"], kind) if is_bare else match["value"]
        if fold(label["label"]) in _MAYBE_PEOPLE and not _is_full_name(value, fold(label["label"])):
            continue
        offset = match.start("value")
        yield from (Span(offset + a, offset + b, actual) for a, b, actual in whole_value(value, kind))


def _is_full_name(value: str, label: str) -> bool:
    """Products have names too, and flights a "from". The model decides what this doesn't."""
    words = [word[0] for word in matches(WORD, value)]
    is_rare = not any(map(lexicon().is_everyday, (word for word in words if len(word) > 1)))
    return len(words) > 1 and is_rare and (lexicon().is_given(words[0]) or label.startswith("n"))


def _leading_value(rest: str, kind: str) -> str:
    """Where an unquoted value ends."""
    if kind in ("name", "role"):
        name = starts(_NAME, rest.rstrip(" ."), 0)
        return str(name[0]) if name else ""
    rest = compiled(r" [\w.-]+=.*").sub("", rest)
    is_alone = kind in ("secret", "username") and len(rest.split()) == 1
    return rest.rstrip(" .*") if is_alone and not lexicon().is_frequent(rest.strip(" .")) else ""


def credentials(text: str) -> Iterator[Span]:
    for label in labels_in(text):
        if label.kind in ("secret", "username"):
            yield from _after(text, label)
    for mention in matches(_SIGNING_IN, text):
        rest = starts(r"[^\n]{0,50}\S*", text, mention.end())[0][:100]
        for start, end, kind in found(_STRONG, rest, "secret"):
            is_stated = search(r"(?i)[:=/]|\b(?:is|are|was|to|with|pass|ist|es|est|é)\b", rest[:start])
            if is_stated and not is_a(r"\S+@\S+\.\w+|[A-Z]\w*(?:[ -]?\d+(?:\.\d+)*)(?<!\d{3})", rest[start:end]):
                yield Span(mention.end() + start, mention.end() + end, kind)
    for pattern in _LOGINS:
        yield from (
            s for s in found(pattern, text, "username") if as_kind(s.of(text), s.kind) and not _is_prose(s.of(text))
        )


def _after(text: str, label: Label) -> Iterator[Span]:
    if not (match := starts(_CREDENTIAL, text, label.end)):
        return
    value = match["value"].split("&")[0] if text[label.end] == "=" else match["value"]
    is_stated = search(rf"[:=]|{_VERB} ", text[label.end : match.start("value")])
    is_prose = _is_prose(value) or (not is_stated and value.isalpha())
    if (
        (match["quote"] or not is_prose)
        and as_kind(value, label.kind)
        and not search(rf"://|^{DATE}|^\d{{1,3}}$|\w[(\[]", value)
    ):
        yield Span(match.start("value"), match.start("value") + len(value), label.kind)


def _is_prose(value: str) -> bool:
    """An everyday word is the sentence going on."""
    words = [word[0].lower() for word in matches(WORD, value) if len(word[0]) > 2]
    return bool(is_a(r"\(?[\p{L}'’/-]+[!*]*", value)) and len(words) < 3 and all(map(lexicon().is_everyday, words))
